#include "report/winner_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/standard_error.hpp"
#include "report/case_notes.hpp"
#include "report/units.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

using Cause = PassedOver::Cause;

std::string describe_cause(const Case& one, const PassedOver& other) {
  const VariantResult& judged = other.judged;
  switch (other.cause) {
    case Cause::impossible:
      return fmt::format("it is {}", Baseline::impossible_reason);
    case Cause::regresses:
      if (!one.goal.objective.is_time()) return "it is worse in some state than --max-regression allows";
      return fmt::format("it takes {:.1f}% longer in some state", 100 * (1 / judged.min - 1));
    case Cause::uneven:
      return fmt::format("the geometric mean of its speedups is only {:.4f}", judged.geometric);
    case Cause::within_margin:
      if (judged.score <= 1) return fmt::format("it scored {:.4f} when verified", judged.score);
      return fmt::format("its {}gain of {:.2f}% is within the margin of {:g}%",
                         other.is_verified ? "verified " : "", 100 * (judged.score - 1), 100 * other.margin);
    case Cause::not_fast:
      break;
  }
  return "it is FAST in no state" + (other.undecided.empty() ? "" : fmt::format(" ({})", other.undecided));
}

// It is empty where the matter is settled.
std::string describe_remedy(const Case& one, const PassedOver& other) {
  const std::string verify = command_to_verify(one, other.standing.variant);
  switch (other.cause) {
    case Cause::impossible:
      return "check its output";
    case Cause::regresses:
      return "raise --max-regression to allow that";
    case Cause::uneven:
      return "`tunedb dispatch` uses it only in the states where it gains";
    case Cause::within_margin:
      return other.judged.score > 1 ? "lower --margin if that matters" : "";
    case Cause::not_fast:
      break;
  }
  return verify.empty() ? "only more samples of both can settle that" : verify + " measures it again";
}

std::string why_nothing_wins(const Case& one, const Baseline& baseline) {
  if (!baseline.states().empty()) return "nothing meets " + describe_requirements(one.goal);
  return one.goal.objective.is_time() ? "base has no results"
                                      : "base has no number for " + one_line(one.goal.objective.metric);
}

// Gives -C, -f and --db with their values, as they stand in a command line that is quoted for a shell.
std::vector<std::string> flags_that_name_places(std::string_view command) {
  std::vector<std::string> words(1);
  bool is_quoted = false;
  for (size_t i = 0; i < command.size(); ++i) {
    if (command[i] == '\'' && (is_quoted || i == 0 || command[i - 1] != '\\')) is_quoted = !is_quoted;
    if (command[i] == ' ' && !is_quoted) {
      words.emplace_back();
    } else {
      words.back() += command[i];
    }
  }
  std::vector<std::string> flags;
  for (size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    const std::string name = words[i].substr(0, words[i].find('='));
    if (name != "-C" && name != "-f" && name != "--file" && name != "--db") continue;
    flags.push_back(name == words[i] && i + 1 < words.size() ? name + ' ' + words[i + 1] : words[i]);
  }
  return flags;
}

// "4.1 ms against base's 8.0 ms", after the same of the objective if that is not the time.
std::string describe_figures(const Case& one, const Baseline& baseline, const Winner& winner) {
  const std::string_view variant = winner.standing.variant;
  const auto beside_base = [&](const std::string& of_winner, const std::string& of_base) {
    return variant == base_label ? of_base : of_winner + " against base's " + of_base;
  };
  std::string text;
  if (const Objective& objective = one.goal.objective; !objective.is_time()) {
    const auto value = [&](std::string_view label) {
      return shown(baseline.mean_value(one.attempts(label), objective.metric), Style::metric);
    };
    text = fmt::format("{} {}, and ", one_line(objective.metric),
                       beside_base(value(variant), value(base_label)));
  }
  const double error = typical_error_of_speedup(one.attempts(variant));
  text += beside_base(shown(winner.times.variant, Style::time, error),
                      shown(winner.times.base, Style::time, error));
  if (baseline.states().size() > 1)
    text += fmt::format(" (geometric mean of {} states)", baseline.states().size());
  return text;
}

// Base's win means little if few others had a chance.
std::string describe_rivals_of_base(const Case& one, const Baseline& baseline) {
  size_t scored = 0;
  std::map<std::string_view, size_t> unscored;
  for (const VariantResult& standing : rank(one, baseline)) {
    if (standing.variant == base_label || standing.outcome == Outcome::duplicate) continue;
    if (standing.is_ranked()) {
      ++scored;
    } else if (is_failure(standing.outcome)) {
      const bool is_wrong = !latest_of(one.attempts(standing.variant)).trial->check_note.empty();
      ++unscored[is_wrong ? "gave another output than base" : "failed"];
    } else {
      ++unscored[standing.fit == Fit::meets ? "had only a short trial" : "missed the goal"];
    }
  }
  std::string text = scored == 0 ? "no other variant has a score"
                                 : fmt::format("it was compared with {}", count_of(scored, "variant"));
  for (const auto& [cause, count] : unscored) text += fmt::format("; {} {}", count, cause);
  return unscored.empty() ? text : text + " (see `tunedb status`)";
}

}  // namespace

std::string winner_sentence(const Case& one, const Baseline& baseline, const std::optional<Winner>& winner) {
  const std::string title = title_of(one.sweep->benchmark, one.workload);
  if (!winner) return fmt::format("{} has no winner, because {}.", title, why_nothing_wins(one, baseline));
  const std::string opening = fmt::format("{}: {} wins with {}", title, winner->standing.variant,
                                          describe_figures(one, baseline, *winner));
  if (const std::optional<PassedOver>& other = winner->passed_over) {
    return fmt::format("{}, {}; {} scores higher, but {}.", opening,
                       other->is_verified ? "verified" : "not verified", other->standing.variant,
                       describe_cause(one, *other));
  }
  if (winner->standing.variant == base_label)
    return fmt::format("{}; {}.", opening, describe_rivals_of_base(one, baseline));
  const std::string slower = where_slower(one, baseline, winner->speedups);
  return fmt::format("{}, {}{}; {}.", opening, winner->is_verified ? "verified" : "not verified",
                     slower.empty() ? "" : "; it is " + slower, describe_check(*winner));
}

std::string describe_check(const Winner& winner) {
  if (winner.standing.variant == base_label) return "it is base, by which outputs are judged";
  if (winner.checked == "base") return fmt::format("its output agrees with base's ({})", winner.check_note);
  if (!winner.checked.empty()) return "its output was checked: " + winner.check_note;
  return "its output was not checked: " + why_unchecked(winner);
}

std::string why_unchecked(const Winner& winner) {
  if (!winner.checked.empty()) return "";
  if (!winner.check_note.empty()) return winner.check_note;
  return winner.is_verified ? "no check is recorded" : "no check is recorded, and it is not verified";
}

std::string why_base_wins(const Case& one, const Winner& winner) {
  if (!winner.passed_over) return "";
  const PassedOver& other = *winner.passed_over;
  const std::string remedy = describe_remedy(one, other);
  return fmt::format("base is kept although {} scores {:.4f}, because {}{}", other.standing.variant,
                     other.standing.score, describe_cause(one, other), remedy.empty() ? "" : "; " + remedy);
}

std::string where_slower(const Case& one, const Baseline& baseline, std::span<const Speedup> speedups) {
  constexpr double least_loss = 0.01;
  const auto count =
      std::ranges::count_if(speedups, [](const Speedup& s) { return 1 / s.min - 1 > least_loss; });
  if (count == 0) return "";
  const Speedup worst = std::ranges::min(speedups, {}, &Speedup::min);
  const Baseline::WeightedState& state = baseline.states()[worst.state];
  const bool has_subbenches = baseline.states().front().subbench != baseline.states().back().subbench;
  const std::string place =
      (has_subbenches ? state.subbench_name() + ' ' : "") + shown(run_time_part(state.point()));
  return fmt::format("{:.1f}% {} than base{}{}", 100 * (1 / worst.min - 1),
                     one.goal.objective.is_time() ? "slower" : "worse",
                     place.empty() ? "" : " at " + std::string(trim(place)),
                     count > 1 ? ", the most of " + count_of(static_cast<size_t>(count), "such state") : "");
}

std::string command_to_verify(const Case& one, std::string_view variant) {
  const Sweep& sweep = one.declaring_sweep();
  if (sweep.last_run == 0 && !sweep.has_cccl_score) return "";
  std::string command = "tunedb verify";
  // The benchmark and its results are where the command that measured base last was told to find them.
  const Attempts& base = one.attempts(base_label);
  if (const Attempt* const last = base.empty() ? nullptr : &latest_of(base);
      last != nullptr && last->sweep->runs.contains(last->trial->run)) {
    const std::string& recorded = last->sweep->runs.at(last->trial->run).command;
    for (const std::string& flag : flags_that_name_places(recorded)) command += ' ' + flag;
  }
  const std::string arguments = sweep.arguments.value_or("");
  return fmt::format("`{} --variant {}{}`", one_line(command, 1000), variant,
                     arguments.empty() ? "" : " -- " + one_line(arguments, 1000));
}

}  // namespace tunedb
