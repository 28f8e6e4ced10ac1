#pragma once

#include <span>
#include <vector>

#include "model/level.hpp"
#include "model/sweep.hpp"

namespace tunedb {

// The turns that a variant took in one state, each with base's turn of the same round.
class PairedTurns {
public:
  // A round in which either side has no samples, or only zeros, is left out.
  void add(std::span<const float> variant_times, std::span<const float> base_times);
  void add(double time, double base_time) {
    add(std::vector{static_cast<float>(time)}, std::vector{static_cast<float>(base_time)});
  }

  size_t rounds() const { return variant_.size(); }
  // Base's time over the variant's, without the rounds whose ratio is an outlier; unknown without rounds. A
  // change of the machine's speed between rounds does not move it.
  double speedup() const { return estimate().value; }
  // The relative standard error of that.
  double error() const;
  // The relative deviation of base's times.
  double base_spread() const;

private:
  Level estimate() const;

  // These hold the sorted samples of each round.
  std::vector<std::vector<float>> variant_;
  std::vector<std::vector<float>> base_;
};

// Sets each measurement's base time so that its speedup is that of its turns, and the trial's errors.
void pair_with_base(Trial& trial, const std::vector<const PairedTurns*>& turns_of_each_measurement);

}  // namespace tunedb
