#include "criterion.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <map>
#include <numbers>

namespace tunedb::bench {
namespace {

// The latest values of a statistic, with a straight line fitted to them.
class Window {
public:
  struct Trend {
    double slope;  // per sample
    double r2;
    double spread;  // highest minus lowest
  };

  static constexpr std::size_t length = 100;

  void add(double value) {
    if (full()) values_.pop_front();
    values_.push_back(value);
  }

  [[nodiscard]] bool full() const { return values_.size() == length; }

  [[nodiscard]] Trend trend() const {
    Moments xs;
    Moments ys;
    double covariation = 0;
    for (const double y : values_) {
      const auto x = static_cast<double>(xs.count());
      ys.add(y);
      covariation += (x - xs.mean()) * (y - ys.mean());
      xs.add(x);
    }
    const double slope = covariation / xs.squared_deviations();
    const double r2 = ys.squared_deviations() > 0 ? slope * covariation / ys.squared_deviations() : 1;
    const auto [lowest, highest] = std::ranges::minmax(values_);
    return {slope, r2, highest - lowest};
  }

private:
  std::deque<double> values_;
};

// Stops at a fixed number of samples.
class SampleCount final : public Criterion {
public:
  explicit SampleCount(const Stopping& stopping) : target_(stopping.target_samples) {}
  bool satisfied_after(double /*seconds*/) override { return ++count_ >= target_; }

private:
  std::size_t target_;
  std::size_t count_ = 0;
};

// Stops once the noise is low, or has settled at a level that more samples would not lower.
class RelativeDeviation final : public Criterion {
public:
  explicit RelativeDeviation(const Stopping& stopping)
      : min_time_(stopping.min_time), max_noise_(stopping.max_noise / 100) {}

  bool satisfied_after(double seconds) override {
    times_.add(seconds);
    if (times_.count() < 2) return false;
    const double noise = times_.stdev() / times_.mean();
    noises_.add(noise);
    if (times_.sum() < min_time_) return false;
    return noise < max_noise_ || (noises_.full() && noises_.trend().spread < settled_fraction * noise);
  }

private:
  static constexpr double settled_fraction = 0.05;

  double min_time_;
  double max_noise_;
  Moments times_;
  Window noises_;
};

// Stops once new samples no longer change the entropy of their distribution.
class Entropy final : public Criterion {
public:
  explicit Entropy(const Stopping& stopping)
      : max_slope_(std::tan(std::min(stopping.max_angle, 90.0) * std::numbers::pi / 180)),
        min_r2_(stopping.min_r2) {}

  bool satisfied_after(double seconds) override {
    entropies_.add(entropy_with(seconds));
    if (!entropies_.full()) return false;
    const auto [slope, r2, spread] = entropies_.trend();
    // No line explains a level curve, so a poor fit passes if the curve moved less than the slope allows.
    return std::abs(slope) <= max_slope_ && (r2 >= min_r2_ || spread <= max_slope_ * Window::length);
  }

private:
  // A nanosecond timer hardly repeats a value, and the entropy of distinct values grows without end.
  static constexpr double bin_ratio = 1.01;
  static constexpr double shortest_time = 1e-12;

  static double weight(double count) { return count > 0 ? count * std::log2(count) : 0; }

  double entropy_with(double seconds) {
    double& count = bins_[std::lround(std::log(std::max(seconds, shortest_time)) / std::log(bin_ratio))];
    weights_ += weight(count + 1) - weight(count);
    ++count;
    ++total_;
    return std::log2(total_) - weights_ / total_;
  }

  double max_slope_;
  double min_r2_;
  std::map<long, double> bins_;
  double weights_ = 0;
  double total_ = 0;
  Window entropies_;
};

}  // namespace

void Moments::add(double value) {
  const double deviation = value - mean_;
  mean_ += deviation / static_cast<double>(++count_);
  squared_deviations_ += deviation * (value - mean_);
}

double Moments::stdev() const {
  if (count_ < 2) return std::numeric_limits<double>::infinity();
  return std::sqrt(squared_deviations_ / static_cast<double>(count_ - 1));
}

std::unique_ptr<Criterion> make_criterion(const Stopping& stopping) {
  if (stopping.criterion == CriterionKind::entropy) return std::make_unique<Entropy>(stopping);
  if (stopping.criterion == CriterionKind::sample_count) return std::make_unique<SampleCount>(stopping);
  return std::make_unique<RelativeDeviation>(stopping);
}

}  // namespace tunedb::bench
