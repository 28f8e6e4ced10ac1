#include "report/winner_header.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <ostream>

#include "model/variant_header.hpp"
#include "report/best.hpp"
#include "report/winner_text.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// A backslash at its end would take the next line into the comment.
std::string comment(const std::string& text) {
  return "// " + replace_all(one_line(text, 1000), "\\", "/") + '\n';
}

// "Some GPU" gives "_SOME_GPU".
std::string as_suffix(const std::string& text) {
  std::string suffix;
  for (const unsigned char c : text.empty() ? text : ' ' + text) {
    if (std::isalnum(c) != 0 || !suffix.ends_with('_'))
      suffix += std::isalnum(c) != 0 ? static_cast<char>(std::toupper(c)) : '_';
  }
  return suffix;
}

// What a case has for each part that a suffix can name, in the order in which they stand in a macro's name.
using SuffixParts = std::vector<std::pair<std::string, std::string>>;

SuffixParts suffix_parts_of(const Case& one) {
  std::string types;
  for (const Coordinate& coordinate : one.workload) types += ' ' + coordinate.value;
  const std::string& device = one.sweep->device.name;
  return {{"benchmark", one.sweep->benchmark},
          {"workload", types},
          {"device", device.substr(0, device.find(" ("))}};
}

std::string suffix_from(const SuffixParts& parts, const std::vector<std::string>& wanted) {
  std::string text;
  for (const auto& [part, value] : parts) {
    if (std::ranges::count(wanted, part) > 0 && !value.empty()) text += ' ' + value;
  }
  return as_suffix(text);
}

// The remedy for winners whose names collide: the suffix that tells all of them apart, if there is one.
std::string remedy_for_shared_names(const std::vector<SuffixParts>& all, std::vector<std::string> wanted) {
  const size_t given = wanted.size();
  for (size_t i = 0; i < all.front().size(); ++i) {
    const auto differs = [&](const SuffixParts& parts) { return parts[i] != all.front()[i]; };
    if (std::ranges::any_of(all, differs) && std::ranges::count(wanted, all.front()[i].first) == 0)
      wanted.push_back(all.front()[i].first);
  }
  if (wanted.size() == given) return "choose one with -R, -a, --device, --revision or --toolkit";
  return fmt::format("give --suffix {}, or choose one with -R, -a or --device", join(wanted, ","));
}

// Where base wins but declares no values, the parameters' macros hold those of the best other variant.
std::string stand_in_for_base(const Case& one, const Space& space, const StateFilter& filter,
                              const std::string& suffix) {
  Variant variant(space.parameters.size());
  std::ranges::transform(space.parameters, variant.begin(), &Parameter::first);
  for (const VariantResult& standing : rank(one, Baseline(one, filter))) {
    if (!standing.is_ranked() || !space.variant(standing.variant)) continue;
    variant = *space.variant(standing.variant);
    break;
  }
  log::warn(
      "base wins in {} but declares no values, so the macros hold those of {}; test TUNE_BASE{} to use base",
      title_of(one.sweep->benchmark, one.workload), space.label(variant), suffix);
  return comment("Base declares no values. These are of " + space.label(variant) +
                 ", which did not beat it.") +
         variant_header(space, variant, one.sweep->subbenches, one.workload, suffix);
}

}  // namespace

std::string score_comment(const VariantResult& s) {
  return comment(fmt::format("{} {:.6f} {:.6f} {:.6f} {:.6f}", s.variant, s.score, s.min, s.mean, s.max));
}

void write_winner_comments(const Query& query, const WinnerRules& rules, std::ostream& out) {
  std::vector<std::pair<std::string, std::string>> lines;
  for_each_winner_to_paste(query, rules, [&](const Case& one, const Winner& winner) {
    lines.emplace_back(comment(heading_of(one)), score_comment(winner.standing));
  });
  for (const auto& [title, line] : lines) out << (lines.size() > 1 ? title : "") << line;
}

std::string header_of(const Case& one, const VariantResult& winner, const StateFilter& filter,
                      const std::string& suffix) {
  const bool is_base = winner.variant == base_label;
  const auto& space = one.space();
  const auto variant = space && !is_base ? space->variant(winner.variant) : std::nullopt;
  if (!space || (!is_base && !variant)) {
    throw Error("the macros of {} {} are not recorded; name its build directory with -C",
                one.sweep->benchmark, winner.variant);
  }
  std::string head = comment(heading_of(one)) + score_comment(winner) +
                     fmt::format("#define TUNE_BASE{} {:d}\n", suffix, is_base);
  if (variant) return head + variant_header(*space, *variant, one.sweep->subbenches, one.workload, suffix);
  if (space->parameters.empty()) return head;
  if (space->base_values.empty()) return head + stand_in_for_base(one, *space, filter, suffix);
  return head + header_of_values(*space, space->base_values, one.sweep->subbenches, one.workload, suffix);
}

void write_winner_header(const Query& query, const WinnerRules& rules,
                         const std::vector<std::string>& suffix_parts, std::ostream& out) {
  std::map<std::string, std::string> heading_by_suffix;
  std::vector<SuffixParts> all_parts;
  std::vector<std::string> sections;
  std::string collision;
  for_each_winner_to_paste(query, rules, [&](const Case& one, const Winner& winner) {
    const std::string suffix = suffix_from(all_parts.emplace_back(suffix_parts_of(one)), suffix_parts);
    const auto [first, is_new] = heading_by_suffix.emplace(suffix, heading_of(one));
    if (!is_new && collision.empty()) collision = first->second + " and " + heading_of(one);
    if (collision.empty())
      sections.push_back(header_of(one, winner.standing, states_in(query.selection), suffix) +
                         comment(std::string(winner.standing.variant) + ": " + describe_check(winner) + '.'));
  });
  if (!collision.empty())
    throw Error("{} would have the same names; {}", collision,
                remedy_for_shared_names(all_parts, suffix_parts));
  // This line is also how a search knows that including the header is no edit of the benchmark.
  out << "// `tunedb best` made this header. Do not edit it.\n" << join(sections, "\n");
}

}  // namespace tunedb
