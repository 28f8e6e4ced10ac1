#pragma once

#include "analysis/dispatch/rule.hpp"
#include "analysis/dispatch/state_times.hpp"

namespace tunedb::dispatch {

inline constexpr double default_max_slowdown = 0.05;

// What the user asks of a table. With neither limit, the slowdown is the default.
struct TableOptions {
  std::optional<double> max_slowdown;
  std::optional<size_t> max_variants;
  std::optional<double> noise_floor;
  std::optional<std::vector<std::string>> axes;  // These are the axes that a rule may test; by default all.

  std::optional<double> tolerance() const {
    return max_slowdown || max_variants ? max_slowdown : default_max_slowdown;
  }
};

// The rule for one model of device, for the other models of an architecture, or else for any other device.
struct DeviceRule {
  std::string model;
  int architecture = 0;  // It is 90 for sm_90, and 0 in the rules for a model or for any device.
  Rule rule;
};

// The variants of one benchmark that are worth shipping, and the rules that pick among them.
struct Table {
  StateTimes times;
  std::vector<size_t> variants;  // These are the ones that some rule picks, in the order of their first row.
  // There is one for each of the devices, in their order. If those are several, the others follow. The last
  // rule is always the one for an unknown device.
  std::vector<DeviceRule> rules;
  // These are the states that the rules were made for: all of base's, and the probes that have all variants.
  std::vector<size_t> states;
  std::vector<size_t> before_noise;  // These would be chosen if every measured difference were real.
  size_t best_single = 0;            // It is the variant with the least worst slowdown.
  bool is_proven_best = true;
  log::Messages messages;

  const std::string& benchmark() const { return times.devices().front()->benchmark; }
  const Rule& leaf_for(size_t state) const;
  size_t pick(size_t state) const { return leaf_for(state).variant; }
};

// The index of the rule for each name that a caller may know a measured device by: the full one, and the
// model's alone. Of two devices of one model, the first has that.
std::map<std::string, size_t> rules_by_device_name(const Table& table);

// Of the cases of one benchmark, it uses for each model of device those of the revision that was run last.
// There is no table if base has no results. The sweeps must outlive it. Throws Error.
std::optional<Table> make_table(std::vector<Case> cases, const StateFilter& filter,
                                const TableOptions& options);

}  // namespace tunedb::dispatch
