#include "report/case_notes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/pareto.hpp"
#include "report/units.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// A dropped variant's few samples must put it this far ahead of the leader to be worth a warning.
constexpr double least_lead_of_dropped = 1.01;

// Compilers and benchmark libraries report these of every benchmark.
bool comes_unasked(std::string_view metric) {
  return is_from_compiler(metric) || metric == "cpu_time" || metric == "batch_time";
}

bool might_lead(const Baseline& baseline, const Attempts& dropped, const std::vector<Speedup>& of_leader) {
  if (baseline.compliance(dropped).fit != Fit::meets) return false;
  const std::vector<Speedup> of_dropped = baseline.speedups(dropped);
  if (of_leader.empty()) return true;
  std::vector<Speedup> same = mapped(of_dropped, [&](const Speedup& s) { return of_leader[s.state]; });
  return baseline.score(of_dropped).score > least_lead_of_dropped * baseline.score(same).score;
}

void warn_of_dropped(const Case& one, const Baseline& baseline, const std::vector<VariantResult>& standings) {
  std::vector<Speedup> of_leader;
  if (standings.front().is_ranked()) of_leader = baseline.speedups(one.attempts(standings.front().variant));
  const auto is_rival = [&](const VariantResult& s) {
    return s.outcome == Outcome::dropped && might_lead(baseline, one.attempts(s.variant), of_leader);
  };
  const auto rivals = count_where(standings, is_rival);
  if (rivals == 0) return;
  log::warn(
      "{}: {} that a search dropped may be better than any that is ranked; `tunedb search` with this "
      "--objective and --require measures those in full",
      title_of(one.sweep->benchmark, one.workload), count_of(rivals, "variant"));
}

constexpr double least_implausible_speedup = 10;

}  // namespace

std::string describe_requirements(const Goal& goal) {
  std::vector<std::string> texts =
      mapped(goal.requirements, [](const Requirement& r) { return '\'' + one_line(r.text) + '\''; });
  return texts.empty() ? "the goal" : join(texts, " and ");
}

std::string describe_goal(const Case& one, const Baseline& baseline) {
  std::vector<std::string> sentences;
  if (const Objective& objective = one.goal.objective; !objective.is_time()) {
    sentences.push_back(fmt::format(
        "Scored by {}, of which {} is better{}.", objective.metric,
        baseline.scale().is_maximized() ? "higher" : "lower",
        baseline.scale().uses_ratios() ? "" : ", and by differences, since it is not always positive"));
  }
  if (!one.goal.requirements.empty())
    sentences.push_back("Required: " + describe_requirements(one.goal) + '.');
  return join(sentences, " ");
}

std::string describe_breach(const Baseline& baseline, const Compliance& compliance) {
  const Point point = run_time_part(baseline.states()[compliance.state].point());
  const std::string place = point.empty() ? "" : " at " + shown(point);
  if (compliance.fit == Fit::lacks_metric)
    return fmt::format("has no number for {}{}", one_line(compliance.lacking), place);
  std::vector<std::string> values;
  values.reserve(compliance.values.size());
  for (size_t i = 0; i < compliance.values.size(); ++i) {
    const auto& [metric, is_of_base] = compliance.broken->operands[i];
    values.push_back(
        fmt::format("{}{} is {:.6g}", is_of_base ? "base." : "", one_line(metric), compliance.values[i]));
  }
  return fmt::format("breaks '{}'{}, where {}", one_line(compliance.broken->text), place,
                     join(values, " and "));
}

Metrics reported_metrics(const Case& one, const Baseline& baseline, std::string_view variant) {
  std::set<std::string> names = one.goal.metrics();
  for (const Attempt& attempt : one.attempts(base_label)) {
    for (const Measurement& measurement : attempt.trial->measurements) {
      if (!measurement.metrics) continue;
      for (const auto& [name, value] : *measurement.metrics) {
        if (!comes_unasked(name)) names.insert(name);
      }
    }
  }
  Metrics means;
  for (const std::string& name : names) means[name] = baseline.mean_value(one.attempts(variant), name);
  return means;
}

void warn_of_goal(const Case& one, const StateFilter& filter, const Baseline& baseline) {
  const std::string title = title_of(one.sweep->benchmark, one.workload);
  const StoredGoal& stored = one.declaring_sweep().goal;
  for (const std::string& declared : stored.declared.requirements) {
    const auto holds_in = [&](const Goal& goal) {
      return contains(goal.requirements, trim(declared), &Requirement::text);
    };
    if (holds_in(goal_from(stored)) || holds_in(one.goal)) continue;
    log::warn(
        "{}: the declared '{}' is not required, because a search was given --require '{}'; search with "
        "--require '{}' to restore it",
        title, one_line(declared), one_line(join(stored.asked.requirements, "' --require '")),
        one_line(declared));
  }
  if (one.goal.is_plain()) return;
  const size_t timed = Baseline(with_objective(one, {}), filter).states().size();
  if (baseline.states().size() < timed) {
    log::warn("{}: base has no number for {} in {} of {}, so {}; `tunedb show` lists the metrics", title,
              one_line(one.goal.objective.metric), timed - baseline.states().size(), count_of(timed, "state"),
              baseline.states().empty() ? "nothing is ranked there" : "the scores leave those out");
  }
  if (baseline.states().empty()) return;
  if (const Compliance base = baseline.compliance(one.attempts(base_label)); base.fit != Fit::meets)
    log::warn("{}: base {}, so it only sets the scale of the scores", title, describe_breach(baseline, base));
  if (!one.workload.empty() && std::ranges::any_of(one.goal.metrics(), is_from_compiler)) {
    log::warn(
        "{}: base is compiled for all its types at once, so what ptxas says of it is the most over all of "
        "them",
        one.sweep->benchmark);
  }
  const std::vector<VariantResult> standings = rank(one, baseline);
  const auto lacks = [](const VariantResult& s) {
    return s.fit == Fit::lacks_metric && s.variant != base_label;
  };
  if (const auto first = std::ranges::find_if(standings, lacks); first != standings.end()) {
    log::warn("{}: {} cannot be ranked for lack of a metric; {} {}, and `tunedb show` lists the metrics",
              title, count_of(count_where(standings, lacks), "variant"), first->variant,
              describe_breach(baseline, baseline.compliance(one.attempts(first->variant))));
  }
  warn_of_dropped(one, baseline, standings);
}

std::string warn_if_implausible(const Case& one, const Baseline& baseline, const VariantResult& standing) {
  const Attempts& attempts = one.attempts(standing.variant);
  if (baseline.impossible(attempts)) {
    log::warn("{} in {} is {}; check its output", standing.variant,
              title_of(one.sweep->benchmark, one.workload), Baseline::impossible_reason);
    return "faster than memory allows";
  }
  if (!attempts.empty() && !latest_of(attempts).trial->checked.empty()) return "";
  if (!one.goal.objective.is_time() || !standing.is_ranked() || standing.max < least_implausible_speedup)
    return "";
  const Speedup fastest = std::ranges::max(baseline.speedups(attempts), {}, &Speedup::max);
  const Point state = run_time_part(baseline.states()[fastest.state].point());
  log::warn(
      "{} in {} is implausibly fast, {:.0f} times as fast as base{}; check that it does all the work, and "
      "its output",
      standing.variant, title_of(one.sweep->benchmark, one.workload), fastest.max,
      state.empty() ? "" : " at " + shown(state));
  return "implausibly fast";
}

std::string describe_unfinished(const Case& one, const Baseline& baseline,
                                std::span<const VariantResult> standings) {
  const auto is_unfinished = [&](const VariantResult& standing) {
    return standing.outcome == Outcome::partial &&
           std::ranges::all_of(one.attempts(standing.variant),
                               [](const Attempt& a) { return a.trial->outcome != Outcome::partial; });
  };
  const auto first = std::ranges::find_if(standings, is_unfinished);
  if (first == standings.end()) return "";
  const std::vector<Speedup> measured = baseline.speedups(one.attempts(first->variant));
  size_t lacking = 0;
  while (lacking < measured.size() && measured[lacking].state == lacking) ++lacking;
  return fmt::format(
      "{} never ran in some states of base, such as {}; leave those out with -a, or give `tunedb run` an -a "
      "that takes them in",
      count_of(count_where(standings, is_unfinished), "unranked variant"),
      shown(run_time_part(baseline.states()[lacking].point())));
}

}  // namespace tunedb
