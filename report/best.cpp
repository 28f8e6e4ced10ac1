#include "report/best.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <ostream>

#include "analysis/standard_error.hpp"
#include "model/variant_header.hpp"
#include "report/case_notes.hpp"
#include "report/ranking.hpp"
#include "report/winner_text.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// A winner, with what the reader should know about it.
struct AnnotatedWinner : Winner {
  std::string doubt;   // It is implausibly fast; empty if not.
  std::string reason;  // Why base wins although a variant scores higher; empty if none does.
  std::string slower;  // Where it is slower than base; empty if nowhere.
  Metrics metrics;
  Row spread;
};

void for_each_winner(const Query& query, const WinnerRules& rules,
                     const std::function<void(const Case&, const AnnotatedWinner&)>& visit) {
  query.for_each_case([&](const Case& one) {
    const auto winner = winner_of(one, states_in(query.selection), rules);
    const Baseline baseline(one, states_in(query.selection));
    warn_of_goal(one, states_in(query.selection), baseline);
    if (!winner && !baseline.states().empty()) {
      return log::error("{} has no winner, because nothing meets {}{}; loosen that, or try more variants",
                        heading_of(one), describe_requirements(one.goal),
                        std::isinf(rules.max_regression) ? "" : " within --max-regression");
    }
    if (!winner) {
      if (one.variants.contains(base_label) && is_failure(latest_of(one.attempts(base_label)).trial->outcome))
        log::warn("{} has no winner, because base failed; see `tunedb status`", heading_of(one));
      return;
    }
    log::write(winner->messages);
    if (const std::string advice = describe_unfinished(one, baseline, winner->unranked); !advice.empty())
      log::warn("{}: {}", title_of(one.sweep->benchmark, one.workload), advice);
    if (!winner->unverified_rival.empty()) {
      const std::string verify = command_to_verify(one, winner->unverified_rival);
      log::warn("{}: {} scores higher but is not verified{}", title_of(one.sweep->benchmark, one.workload),
                winner->unverified_rival, verify.empty() ? "" : "; try " + verify);
    }
    const std::string reason = why_base_wins(one, *winner);
    if (!reason.empty()) log::warn("{}: {}", title_of(one.sweep->benchmark, one.workload), reason);
    visit(one, {*winner, warn_if_implausible(one, baseline, winner->standing), reason,
                where_slower(one, baseline, winner->speedups),
                reported_metrics(one, baseline, winner->standing.variant),
                spread_cells(winner->standing, baseline)});
  });
}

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
    if (contains(wanted, part) && !value.empty()) text += ' ' + value;
  }
  return as_suffix(text);
}

// The remedy for winners whose names collide: the suffix that tells all of them apart, if there is one.
std::string remedy_for_shared_names(const std::vector<SuffixParts>& all, std::vector<std::string> wanted) {
  const size_t given = wanted.size();
  for (size_t i = 0; i < all.front().size(); ++i) {
    const auto differs = [&](const SuffixParts& parts) { return parts[i] != all.front()[i]; };
    if (std::ranges::any_of(all, differs) && !contains(wanted, all.front()[i].first))
      wanted.push_back(all.front()[i].first);
  }
  if (wanted.size() == given) return "choose one with -R, -a, --device, --revision or --toolkit";
  return fmt::format("give --suffix {}, or choose one with -R, -a or --device", join(wanted, ","));
}

// Where base wins but declares no values, the parameters' macros hold those of the best other variant.
std::string stand_in_for_base(const Case& one, const Space& space, const StateFilter& filter,
                              const std::string& suffix) {
  Variant variant = mapped(space.parameters, &Parameter::first);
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

void write_winners(const Query& query, const WinnerRules& rules, Output& out) {
  std::vector<Column> columns = case_columns({{"", "Workload"},
                                              {"variant", "Winner"},
                                              {"score", "Score", Style::score},
                                              {"", "Time", Style::time},
                                              {"", "Base", Style::time},
                                              {"verified", "Verified"}});
  columns.insert(columns.end() - 3, spread_columns().begin(), spread_columns().end());
  columns.insert(columns.end(), {{"implausible"},
                                 {"reason"},
                                 {"parameters"},
                                 {"metrics", "Metrics", Style::metric},
                                 {"", "Note"},
                                 {"time"},
                                 {"base_time"},
                                 {"slower"},
                                 {"checked"},
                                 {"unchecked"},
                                 {"", "Output"}});
  out.columns(std::move(columns));
  std::string heading;
  for_each_winner(query, rules, [&](const Case& one, const AnnotatedWinner& winner) {
    if (std::string next = heading_of(one.sweep->benchmark, *one.sweep); next != heading)
      out.heading(heading = next);
    const VariantResult& s = winner.standing;
    out.precision(typical_error_of_speedup(one.attempts(s.variant)));
    Row cells = {describe(one.workload), std::string(s.variant), s.score, winner.times.variant,
                 winner.times.base};
    append(cells, winner.spread);
    cells.emplace_back(winner.is_verified);
    Row row = case_row(one, std::move(cells));
    const std::string note =
        winner.doubt + (winner.doubt.empty() || winner.slower.empty() ? "" : ", ") + winner.slower;
    row.insert(row.end(), {!winner.doubt.empty(), winner.reason, one.values_in(s.variant), winner.metrics,
                           note, winner.times.variant, winner.times.base, winner.slower});
    row.push_back(winner.checked.empty() ? Cell() : Cell(winner.checked));
    row.push_back(winner.checked.empty() ? Cell(why_unchecked(winner)) : Cell());
    row.emplace_back(s.variant == base_label    ? ""
                     : winner.checked == "base" ? "agrees with base"
                     : winner.checked.empty()   ? "not checked"
                                                : "passes its own check");
    out.row(std::move(row));
  });
}

void for_each_winner_to_paste(const Query& query, const WinnerRules& rules,
                              const std::function<void(const Case&, const Winner&)>& visit) {
  std::map<std::string, std::string> revisions;
  for_each_winner(query, rules, [&](const Case& one, const AnnotatedWinner& winner) {
    if (!winner.slower.empty())
      log::warn("{}: {} is {}", title_of(one.sweep->benchmark, one.workload), winner.standing.variant,
                winner.slower);
    if (revisions.try_emplace(one.sweep->benchmark, one.sweep->label).first->second != one.sweep->label)
      log::warn("{} has winners in several revisions; `--revision latest` leaves the one measured last",
                one.sweep->benchmark);
    visit(one, winner);
  });
  if (revisions.empty()) throw Error("there is no winner to print; see `tunedb status` and `tunedb show`");
}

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
