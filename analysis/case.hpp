#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/goal.hpp"
#include "model/selection.hpp"
#include "model/sweep.hpp"

namespace tunedb {

// A trial, with the sweep that holds it.
struct Attempt {
  const Sweep* sweep;
  const Trial* trial;
};
using Attempts = std::vector<Attempt>;

// The variants that compete with each other: those of one benchmark, toolkit, revision, device model and
// compile-time workload, from any number of cards and files. It points into sweeps, which must outlive it.
struct Case {
  const Sweep* sweep;  // the first, which names all but the workload
  Point workload;
  std::map<std::string, Attempts, std::less<>> variants;  // base included
  Goal goal;                                              // What a Baseline ranks them by.

  const Attempts& attempts(std::string_view variant) const;
  // A variant's brief trials are left out once it has a full one with results.
  void add(const Sweep& from, const Trial& trial);
  // With only the trials of `verify`.
  Case verification() const;
  // Its sweep whose ranges and goal hold: the latest that records any.
  const Sweep& declaring_sweep() const;
  // That sweep's goal, together with the flags of a command. Throws UsageError.
  Goal stored_goal(const GoalText& flags = {}) const {
    return goal_from(declaring_sweep().goal.with_flags(flags));
  }
  const std::optional<Space>& space() const { return declaring_sweep().space; }
  // That space, with the values of every variant that was tried, also those that are no longer listed. Where
  // no ranges are recorded, the labels name the parameters, which then have no macros.
  Space tried_space() const;
  // The typed values of one of its variants.
  NamedValues values_in(std::string_view variant) const;
};

// Whether two sweeps of a benchmark are of one toolkit, revision and device model.
bool are_comparable(const Sweep& a, const Sweep& b);

// Gives one benchmark's cases, by revision and device as first seen, and then by workload as declared.
std::vector<Case> cases_of(std::span<const Sweep> sweeps, const Selection& selection);

// The one that decides whether a variant has failed. Where times are not recorded, a success prevails.
const Attempt& latest_of(const Attempts& attempts);

// When a measuring command last opened the sweep, or else when its last trial ended; 0 if neither is
// recorded.
double last_run_of(const Sweep& sweep);

// Whether the sweep only records that base did not build. Its sources and its device are then unknown.
bool is_unbuilt(const Sweep& sweep);

// The sweep that was run last among the wanted ones, or null. It defines `latest` for every command and page.
// Unbuilt sweeps are no revision, and are passed over. Of equals, the one that was stored last is taken.
const Sweep* latest_sweep(std::span<const Sweep> sweeps, const std::function<bool(const Sweep&)>& is_wanted);

}  // namespace tunedb
