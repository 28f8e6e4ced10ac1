#include "service/pages/case_key.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "analysis/case.hpp"
#include "driver/search/allowed.hpp"
#include "report/units.hpp"
#include "util/text.hpp"

namespace tunedb::service {
namespace {

// One parameter of a key, with the words that people know it by.
struct KeyPart {
  std::string name;
  std::string heading;
};

const std::array<KeyPart, 5>& key_parts() {
  static const std::array<KeyPart, 5> parts = {{{"benchmark", "Benchmark"},
                                                {"device", "Device"},
                                                {"revision", "Revision"},
                                                {"toolkit", "Toolkit"},
                                                {"workload", "Workload"}}};
  return parts;
}

ptrdiff_t parts_in_common(const Parameters& a, const Parameters& b) {
  return std::ranges::count_if(key_parts(), [&](const KeyPart& p) { return a.get(p.name) == b.get(p.name); });
}

bool fits(const Parameters& key, const Parameters& wanted) {
  return std::ranges::all_of(key_parts(), [&](const KeyPart& part) {
    return wanted.get(part.name, key.get(part.name)) == key.get(part.name);
  });
}

// Those of base and the variant, and one at least of each workload.
std::list<Trial> few_trials_of(const Sweep& sweep, const std::string& variant) {
  std::list<Trial> few;
  std::vector<bool> is_seen(sweep.workloads.size());
  for (const Trial& trial : sweep.trials) {
    if (trial.is_base() || trial.variant == variant || !is_seen[trial.workload]) few.push_back(trial);
    is_seen[trial.workload] = true;
  }
  return few;
}

void add_name(std::vector<std::string>& names, const std::string& name) {
  if (!contains(names, name)) names.push_back(name);
}

}  // namespace

Parameters key_of(const Case& one) {
  const Sweep& sweep = *one.sweep;
  return {{{"benchmark", sweep.benchmark},
           {"device", sweep.device.name},
           {"revision", sweep.label},
           {"toolkit", sweep.toolkit},
           {"workload", describe(one.workload)}}};
}

std::string name_of_state(const Sweep& sweep, uint32_t state) {
  std::string axes = shown(run_time_part(sweep.states[state].point));
  if (sweep.subbenches.size() == 1 && !axes.empty()) return axes;
  return sweep.subbench_name(state) + (axes.empty() ? "" : ": " + axes);
}

std::string benchmark_run_last(Reader& results) {
  std::pair<double, std::string> last = {-1, ""};
  for (const std::string& benchmark : results.benchmarks()) {
    const SharedSweeps sweeps = results.view(benchmark);
    const Sweep* const latest = latest_sweep(*sweeps, [](const Sweep& /*sweep*/) { return true; });
    const double time = latest != nullptr ? last_run_of(*latest) : 0;
    if (time > last.first) last = {time, benchmark};
  }
  return last.second;
}

ChosenCase::ChosenCase(Reader& results, const Parameters& parameters) {
  const std::vector<std::string> all = results.benchmarks();
  const std::string benchmark = parameters.get("benchmark", all.empty() ? "" : all.front());
  const std::string variant = parameters.get("variant");
  sweeps_ = results.read(benchmark);
  if (sweeps_.empty())
    throw Error("there is no benchmark '{}'; the overview lists them", one_line(benchmark));
  // Grouping all the trials would take longer than the rest of most pages.
  std::vector<std::list<Trial>> set_aside;
  set_aside.reserve(sweeps_.size());
  for (Sweep& sweep : sweeps_) {
    sweep.last_run = last_run_of(sweep);  // The last trial, which may tell it, is about to be set aside.
    set_aside.push_back(std::exchange(sweep.trials, few_trials_of(sweep, variant)));
  }
  std::vector<Case> cases = cases_of(sweeps_, {});
  std::erase_if(cases, [&](const Case& one) { return !variant.empty() && one.attempts(variant).empty(); });
  for (const Case& one : cases) keys_.push_back(key_of(one).with("variant", variant));
  std::erase_if(cases, [&](const Case& one) { return !fits(key_of(one), parameters); });
  if (cases.empty()) {
    throw Error(
        "{} has no results of that device, revision, workload and variant; the overview lists what there is",
        benchmark);
  }
  const Sweep* const latest = latest_sweep(sweeps_, [&](const Sweep& sweep) {
    return std::ranges::any_of(cases, [&](const Case& one) { return are_comparable(*one.sweep, sweep); });
  });
  // The list of failures names no workload.
  const Case& chosen = *std::ranges::max_element(cases, {}, [&](const Case& one) {
    return std::tuple(!variant.empty() && latest_of(one.attempts(variant)).trial->outcome != Outcome::ok,
                      latest != nullptr && are_comparable(*one.sweep, *latest), one.sweep);
  });
  key_ = key_of(chosen).with("variant", variant);

  const Sweep origin{
      .toolkit = chosen.sweep->toolkit, .label = chosen.sweep->label, .device = chosen.sweep->device};
  const std::string workload = identity(chosen.workload);
  for (size_t i = 0; variant.empty() && i < sweeps_.size(); ++i) sweeps_[i].trials = std::move(set_aside[i]);
  std::erase_if(sweeps_, [&](const Sweep& sweep) { return !are_comparable(sweep, origin); });
  for (Sweep& sweep : sweeps_) {
    std::vector<std::string> workloads = mapped(sweep.workloads, identity);
    sweep.trials.remove_if([&](const Trial& trial) { return workloads[trial.workload] != workload; });
  }
  case_ = cases_of(sweeps_, {}).at(0);
  if (variant.empty()) prepare_for_ranking(case_);
}

Query ChosenCase::query(std::vector<std::string> variants) {
  Query of_case{*this, {}, {}, std::move(variants)};
  if (key_.get("variant").empty()) of_case.narrow = prepare_for_ranking;
  return of_case;
}

void ChosenCase::add_neighbours(Page& page, std::string_view path,
                                const std::vector<std::string>& parts) const {
  Parameters settled;
  for (const auto& [name, heading] : key_parts()) {
    if (!contains(parts, name)) continue;
    std::vector<std::string> values;
    std::map<std::string, const Parameters*> nearest;
    for (const Parameters& key : keys_) {
      if (!fits(key, settled)) continue;
      add_name(values, key.get(name));
      const Parameters*& best = nearest[key.get(name)];
      if (best == nullptr || parts_in_common(key, key_) > parts_in_common(*best, key_)) best = &key;
    }
    std::vector<Link> links;
    links.reserve(values.size());
    for (const std::string& value : values)
      links.push_back({value, nearest[value]->link(path), value == key_.get(name)});
    if (links.size() > 1) page.links(heading, links);
    settled = settled.with(name, key_.get(name));
  }
}

std::string ChosenCase::description() const {
  const std::string origin = heading_of("", *case_.sweep).substr(std::string_view(" on ").size());
  return case_.workload.empty() ? origin : origin + ", " + describe(case_.workload);
}

Catalog::Catalog(Reader& results) : benchmarks(results.benchmarks()) {
  constexpr size_t most_variants = 300;
  for (const std::string& benchmark : benchmarks) {
    const SharedSweeps sweeps = results.view(benchmark);
    for (const Sweep& sweep : *sweeps) {
      add_name(devices, sweep.device.name);
      add_name(revisions, sweep.label);
      for (const auto& [number, run] : sweep.runs) {
        if (run.commit.is_exact()) commits_of_revisions.try_emplace(sweep.label, run.commit);
      }
      add_name(toolkits, sweep.toolkit);
      for (const Subbench& subbench : sweep.subbenches) add_name(subbenches, subbench.name);
      for (const Trial& trial : sweep.trials) {
        if (variants.size() < most_variants) add_name(variants, trial.variant);
      }
    }
  }
  std::ranges::sort(variants);
}

Query query_in(Reader& results, const Parameters& parameters) {
  return {results,
          selection_in(parameters),
          {parameters.get("revision"), parameters.get("device"), parameters.get("toolkit")},
          {},
          prepare_for_ranking};
}

Selection selection_in(const Parameters& parameters) {
  const std::string benchmark = parameters.get("benchmark");
  const std::string subbench = parameters.get("subbench");
  return Selection::parse(benchmark.empty() ? "" : pattern_for(benchmark),
                          subbench.empty() ? std::vector<std::string>{} : std::vector{subbench}, {});
}

}  // namespace tunedb::service
