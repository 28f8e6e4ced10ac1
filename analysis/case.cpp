#include "analysis/case.hpp"

#include <algorithm>
#include <tuple>

#include "util/ranges.hpp"

namespace tunedb {
namespace {

// Where the workload's values stand on their axes.
std::vector<size_t> declared_place(const Case& one) {
  std::vector<size_t> place;
  for (const Coordinate& coordinate : one.workload) {
    const auto& subbenches = one.sweep->subbenches;
    const auto owner =
        std::ranges::find_if(subbenches, [&](const Subbench& s) { return s.axis(coordinate.axis); });
    place.push_back(owner == subbenches.end() ? 0 : owner->axis(coordinate.axis)->nearest(coordinate));
  }
  return place;
}

}  // namespace

const Attempts& Case::attempts(std::string_view variant) const {
  static const Attempts none;
  const auto found = variants.find(variant);
  return found == variants.end() ? none : found->second;
}

void Case::add(const Sweep& from, const Trial& trial) {
  Attempts& of_variant = variants[trial.variant];
  if (trial.is_brief && std::ranges::any_of(of_variant, &Trial::replaces_brief_ones, &Attempt::trial)) return;
  if (trial.replaces_brief_ones())
    std::erase_if(of_variant, [](const Attempt& a) { return a.trial->is_brief; });
  of_variant.push_back({&from, &trial});
}

Case Case::verification() const {
  Case part{sweep, workload, {}, goal};
  for (const auto& [variant, all] : variants) {
    for (const Attempt& attempt : all) {
      if (attempt.trial->verifies) part.add(*attempt.sweep, *attempt.trial);
    }
  }
  return part;
}

const Sweep& Case::declaring_sweep() const {
  const Sweep* latest = sweep;
  for (const Attempt& attempt : attempts(base_label)) {
    const bool is_later = !latest->space || last_run_of(*attempt.sweep) >= last_run_of(*latest);
    if (attempt.sweep->space && is_later) latest = attempt.sweep;
  }
  return *latest;
}

Space Case::tried_space() const {
  Space latest = space().value_or(Space());
  std::vector<std::string_view> labels;
  std::set<const Sweep*> sweeps;
  for (const auto& [label, all] : variants) {
    labels.emplace_back(label);
    for (const Attempt& attempt : all) sweeps.insert(attempt.sweep);
  }
  // Another file may list text that the latest ranges lack.
  for (const Sweep* other : sweeps) {
    if (!other->space || other->space == latest) continue;
    append(latest.former_values, other->space->former_values);
    for (const Parameter& parameter : other->space->parameters)
      append(latest.former_values, parameter.listed);
  }
  return latest.widened(labels);
}

NamedValues Case::values_in(std::string_view variant) const {
  const Attempts& of_variant = attempts(variant);
  return (of_variant.empty() ? sweep : latest_of(of_variant).sweep)->values_in(variant);
}

bool are_comparable(const Sweep& a, const Sweep& b) {
  return std::tie(a.label, a.device.name, a.toolkit) == std::tie(b.label, b.device.name, b.toolkit);
}

std::vector<Case> cases_of(std::span<const Sweep> sweeps, const Selection& selection) {
  std::map<std::pair<const Sweep*, std::string>, Case> by_key;
  for (const Sweep& sweep : sweeps) {
    const Sweep* first =
        &*std::ranges::find_if(sweeps, [&](const Sweep& s) { return are_comparable(s, sweep); });
    std::vector<Case*> case_of_workload;
    case_of_workload.reserve(sweep.workloads.size());
    for (const Point& workload : sweep.workloads) {
      case_of_workload.push_back(
          selection.wants_point(workload)
              ? &by_key.try_emplace({first, identity(workload)}, Case{first, workload}).first->second
              : nullptr);
    }
    for (const Trial& trial : sweep.trials) {
      if (Case* const one = case_of_workload[trial.workload]) one->add(sweep, trial);
    }
  }
  std::vector<Case> cases;
  for (auto& [key, one] : by_key) {
    if (!one.variants.empty()) cases.push_back(std::move(one));
  }
  std::ranges::stable_sort(cases, {},
                           [](const Case& one) { return std::pair(one.sweep, declared_place(one)); });
  return cases;
}

const Attempt& latest_of(const Attempts& attempts) {
  const auto rank = [](const Attempt& a) {
    return std::pair(a.trial->finished, !is_failure(a.trial->outcome));
  };
  return *std::ranges::max_element(attempts.rbegin(), attempts.rend(), {}, rank);
}

double last_run_of(const Sweep& sweep) {
  return sweep.last_run > 0 || sweep.trials.empty() ? sweep.last_run : sweep.trials.back().finished;
}

bool is_unbuilt(const Sweep& sweep) {
  const auto is_failed_base_build = [](const Trial& trial) {
    return trial.is_base() &&
           (trial.outcome == Outcome::build_failed || trial.outcome == Outcome::build_timeout);
  };
  return !sweep.trials.empty() && std::ranges::all_of(sweep.trials, is_failed_base_build);
}

const Sweep* latest_sweep(std::span<const Sweep> sweeps, const std::function<bool(const Sweep&)>& is_wanted) {
  const Sweep* latest = nullptr;
  for (const Sweep& sweep : sweeps) {
    const bool was_run = sweep.last_run > 0 || !sweep.trials.empty();
    if (!was_run || is_unbuilt(sweep) || !is_wanted(sweep)) continue;
    if (latest == nullptr || last_run_of(sweep) >= last_run_of(*latest)) latest = &sweep;
  }
  return latest;
}

}  // namespace tunedb
