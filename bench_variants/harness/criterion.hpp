#pragma once

#include <cstddef>
#include <memory>

// When enough samples have been taken.
namespace tunedb::bench {

// Mean and spread, updated a value at a time (Welford's method).
class Moments {
public:
  void add(double value);

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] double mean() const { return mean_; }
  [[nodiscard]] double sum() const { return mean_ * static_cast<double>(count_); }
  [[nodiscard]] double squared_deviations() const { return squared_deviations_; }
  // Infinite until there are two values.
  [[nodiscard]] double stdev() const;

private:
  std::size_t count_ = 0;
  double mean_ = 0;
  double squared_deviations_ = 0;
};

// The stopping criteria, by NVBench's names.
enum class CriterionKind { stdrel, entropy, sample_count };

// The settings that say when a state has enough samples.
struct Stopping {
  CriterionKind criterion = CriterionKind::stdrel;
  std::size_t min_samples = 10;
  double timeout = 15;  // seconds of wall time for one state

  double min_time = 0.5;     // stdrel: seconds of summed samples
  double max_noise = 0.5;    // stdrel: percent
  double max_angle = 0.048;  // entropy: degrees
  double min_r2 = 0.36;      // entropy
  std::size_t target_samples = 100;
};

// Decides, sample by sample, whether a state has enough.
class Criterion {
public:
  virtual ~Criterion() = default;
  // Takes the next sample, and says whether those so far suffice.
  virtual bool satisfied_after(double seconds) = 0;
};

std::unique_ptr<Criterion> make_criterion(const Stopping& stopping);

}  // namespace tunedb::bench
