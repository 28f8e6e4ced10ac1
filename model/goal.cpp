#include "model/goal.hpp"

#include <algorithm>
#include <array>

#include "model/condition.hpp"
#include "util/error.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// A figure that a measurement holds in a field of its own, under the name that `show` gives it.
struct BuiltInMetric {
  std::string_view name;
  double Measurement::* field;
};

constexpr std::array<BuiltInMetric, 5> built_in_metrics = {
    {{time_metric, &Measurement::center},
     {"noise", &Measurement::noise},
     {"item_rate", &Measurement::item_rate},
     {"bytes_per_second", &Measurement::bytes_per_second},
     {"bandwidth", &Measurement::bandwidth}}};

bool share_a_metric(const Requirement& a, const Requirement& b) {
  return std::ranges::any_of(a.operands, [&](const Requirement::Operand& operand) {
    return contains(b.operands, operand.metric, &Requirement::Operand::metric);
  });
}

}  // namespace

std::optional<double> value_of(const Measurement& measurement, std::string_view metric) {
  if (measurement.metrics && metric != time_metric) {
    if (const auto found = measurement.metrics->find(metric); found != measurement.metrics->end())
      return found->second;
  }
  for (const auto& [name, field] : built_in_metrics) {
    if (name == metric && known(measurement.*field)) return measurement.*field;
  }
  return std::nullopt;
}

std::vector<std::string> metric_names_of(const Measurement& measurement) {
  std::vector<std::string> names;
  for (const auto& [name, field] : built_in_metrics) {
    if (known(measurement.*field)) names.emplace_back(name);
  }
  if (measurement.metrics) {
    for (const auto& [name, value] : *measurement.metrics) names.push_back(name);
  }
  return names;
}

Objective Objective::parse(std::string_view text) {
  Objective objective;
  std::string_view name = trim(text);
  if (name.starts_with("max:") || name.starts_with("min:")) {
    objective.is_stated_maximized = name.starts_with("max:");
    name = trim(name.substr(4));
  }
  objective.metric = name;
  if (name.empty() || (objective.is_time() && objective.is_stated_maximized == true))
    throw UsageError("'{}' is no objective; name a metric, as in time, error or max:gflops", one_line(text));
  return objective;
}

bool Objective::is_maximized_in(const Sweep& sweep) const {
  return is_stated_maximized.value_or(sweep.maximized.contains(metric) || metric == "item_rate" ||
                                      metric == "bandwidth" || metric.ends_with("_per_second"));
}

RequirementCheck Requirement::check(const Measurement& measurement, const BaseValue& of_base) const {
  const auto is_measured_here = [&](const Operand& operand) { return !operand.is_of_base || !of_base; };
  std::vector<double> values;
  values.reserve(operands.size());
  MetricRanges varied;
  for (const Operand& operand : operands) {
    const std::optional<double> value =
        is_measured_here(operand) ? value_of(measurement, operand.metric) : of_base(operand.metric);
    if (!value) return {.lacking = operand.metric};
    values.push_back(*value);
    if (is_measured_here(operand) && measurement.ranges && measurement.ranges->contains(operand.metric))
      varied.emplace(operand.metric, measurement.ranges->at(operand.metric));
  }
  RequirementCheck worst{slack(values), values};
  // Each bit of a corner chooses one end of one metric's range.
  for (size_t corner = 0; !varied.empty() && corner < size_t{1} << varied.size(); ++corner) {
    for (size_t i = 0; i < operands.size(); ++i) {
      const auto range = varied.find(operands[i].metric);
      if (range == varied.end() || !is_measured_here(operands[i])) continue;
      const bool takes_greatest = (corner >> std::distance(varied.begin(), range) & 1U) != 0;
      values[i] = takes_greatest ? range->second.greatest : range->second.least;
    }
    if (const double at_corner = slack(values); at_corner < worst.slack) worst = {at_corner, values};
  }
  return worst;
}

std::set<std::string> Goal::metrics() const {
  std::set<std::string> names;
  if (!objective.is_time()) names.insert(objective.metric);
  for (const Requirement& requirement : requirements) {
    for (const Requirement::Operand& operand : requirement.operands) names.insert(operand.metric);
  }
  return names;
}

StoredGoal StoredGoal::with_flags(const GoalText& flags) const {
  return {declared,
          {flags.objective.empty() ? asked.objective : flags.objective,
           flags.requirements.empty() ? asked.requirements : flags.requirements}};
}

StoredGoal StoredGoal::with_declaration(const GoalText& now) const {
  StoredGoal next{now, asked};
  if (now.objective != declared.objective) next.asked.objective.clear();
  if (now.requirements != declared.requirements) next.asked.requirements.clear();
  return next;
}

Goal goal_from(const StoredGoal& stored) {
  const auto& [declared, asked] = stored;
  Goal goal;
  const std::string& objective = asked.objective.empty() ? declared.objective : asked.objective;
  if (!objective.empty()) goal.objective = Objective::parse(objective);
  std::vector<Requirement> from_flags;
  for (const std::string& text : asked.requirements) {
    if (text != no_requirements) from_flags.push_back(parse_requirement(text));
  }
  if (from_flags.size() == asked.requirements.size()) {
    for (const std::string& text : declared.requirements) {
      Requirement requirement = parse_requirement(text);
      const auto replaces_it = [&](const Requirement& other) { return share_a_metric(requirement, other); };
      if (std::ranges::none_of(from_flags, replaces_it)) goal.requirements.push_back(std::move(requirement));
    }
  }
  append(goal.requirements, from_flags);
  return goal;
}

}  // namespace tunedb
