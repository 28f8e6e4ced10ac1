#include "report/goal_notes.hpp"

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
  const std::vector<Speedup> own = baseline.speedups(dropped);
  if (of_leader.empty()) return true;
  std::vector<Speedup> same(own.size());
  std::ranges::transform(own, same.begin(), [&](const Speedup& s) { return of_leader[s.state]; });
  return baseline.score(own).score > least_lead_of_dropped * baseline.score(same).score;
}

void warn_of_dropped(const Case& one, const Baseline& baseline, const std::vector<VariantResult>& standings) {
  std::vector<Speedup> of_leader;
  if (standings.front().is_ranked()) of_leader = baseline.speedups(one.attempts(standings.front().variant));
  const auto is_rival = [&](const VariantResult& s) {
    return s.outcome == Outcome::dropped && might_lead(baseline, one.attempts(s.variant), of_leader);
  };
  const auto rivals = static_cast<size_t>(std::ranges::count_if(standings, is_rival));
  if (rivals == 0) return;
  log::warn(
      "{}: {} that a search dropped may be better than any that is ranked; `tunedb search` with this "
      "--objective and --require measures those in full",
      title_of(one.sweep->benchmark, one.workload), count_of(rivals, "variant"));
}

}  // namespace

std::string describe_requirements(const Goal& goal) {
  std::vector<std::string> texts(goal.requirements.size());
  std::ranges::transform(goal.requirements, texts.begin(),
                         [](const Requirement& r) { return '\'' + one_line(r.text) + '\''; });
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
  if (one.goal.is_plain()) return;
  const std::string title = title_of(one.sweep->benchmark, one.workload);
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
              title, count_of(static_cast<size_t>(std::ranges::count_if(standings, lacks)), "variant"),
              first->variant, describe_breach(baseline, baseline.compliance(one.attempts(first->variant))));
  }
  warn_of_dropped(one, baseline, standings);
}

}  // namespace tunedb
