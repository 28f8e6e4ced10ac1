#include "analysis/paired_evidence.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "analysis/verdict_reasons.hpp"
#include "model/level.hpp"
#include "model/samples.hpp"

namespace tunedb {
namespace {

// One way to bet: its part of the capital, and the share of that part which it stakes on each value.
struct BettingStrategy {
  double capital;
  double stake;
};

// A high stake decides a clear case in the fewest values, and a low one a case that is hidden in noise.
constexpr std::array<BettingStrategy, 4> first_strategies = {
    {{0.4, 0.95}, {0.25, 0.6}, {0.2, 0.35}, {0.15, 0.15}}};

double recent_scatter(const std::vector<double>& values) {
  constexpr size_t most_values = 32;
  constexpr double least_scatter = 1e-9;
  if (values.empty()) return least_scatter;
  std::vector recent(values.end() - static_cast<ptrdiff_t>(std::min(most_values, values.size())),
                     values.end());
  const double middle = median(recent);
  for (double& value : recent) value = std::abs(value - middle);
  return std::max(least_scatter, median(std::move(recent)));
}

// There are three tests of a change, each in two directions. Together they give a false alarm in at most 0.5%
// of commands.
constexpr double odds_against_typical_change = 600;
constexpr double odds_against_other_change = 2400;
// A change that just exceeds the margin passes as SAME in at most 2.5% of states.
constexpr double odds_for_same = 40;

constexpr size_t samples_that_show_a_tail = 300;
constexpr size_t samples_in_stretch = 100;
constexpr double errors_that_raise_suspicion = 1.6;

double mean_logarithm(std::span<const float> times) {
  double sum = 0;
  for (const float time : times) sum += std::log(std::max(time, std::numeric_limits<float>::min()));
  return sum / static_cast<double>(times.size());
}

}  // namespace

void BettingTest::add(double value) {
  scales_.push_back(recent_scatter(values_));
  values_.push_back(value);
}

double BettingTest::centre() const { return values_.empty() ? unknown : median(values_); }

bool BettingTest::wins(double level, double direction, double odds) const {
  std::array strategies = first_strategies;
  for (size_t i = 0; i < values_.size(); ++i) {
    const double gain = std::clamp(direction * (values_[i] - level) / scales_[i], -1.0, 1.0);
    double capital = 0;
    for (BettingStrategy& strategy : strategies) capital += strategy.capital *= 1 + strategy.stake * gain;
    if (capital >= odds) return true;
  }
  return false;
}

double BettingTest::bound(double direction, double odds) const {
  if (values_.empty()) return unknown;
  const double reach = std::ranges::max(values_) - std::ranges::min(values_) + 1e-6;
  double unproved = centre();
  double proved = unproved - 2 * direction * reach;
  if (!wins(proved, direction, odds)) return unknown;
  for (int halving = 0; halving < 24; ++halving) {
    const double middle = (proved + unproved) / 2;
    (wins(middle, direction, odds) ? proved : unproved) = middle;
  }
  return proved;
}

double log_change(double ref, double cmp) {
  constexpr double largest = 20;
  if (ref == cmp) return 0;
  const double size = ref * cmp > 0 ? std::min(largest, std::abs(std::log(cmp / ref))) : largest;
  return cmp > ref ? size : -size;
}

void PairedEvidence::Sums::add(std::span<const float> ref_times, std::span<const float> cmp_times) {
  ref = std::accumulate(ref_times.begin(), ref_times.end(), ref);
  cmp = std::accumulate(cmp_times.begin(), cmp_times.end(), cmp);
  ref_count += ref_times.size();
  cmp_count += cmp_times.size();
}

double PairedEvidence::Sums::log_ratio_of_means() const {
  return log_change(ref / static_cast<double>(ref_count), cmp / static_cast<double>(cmp_count));
}

PairedEvidence::PairedEvidence(const VerdictRules& rules, size_t states)
    : upper_margin_(std::log1p(rules.margin)),
      lower_margin_(std::log1p(-std::min(rules.margin, 0.999))),
      least_change_(std::log1p(std::max(rules.margin / 2, rules.noise_floor.value_or(0)))),
      odds_of_typical_(odds_against_typical_change * static_cast<double>(states)),
      odds_of_others_(odds_against_other_change * static_cast<double>(states)) {}

void PairedEvidence::add(double change, std::span<const float> ref_times, std::span<const float> cmp_times) {
  typical_.add(change);
  if (ref_times.empty() || cmp_times.empty()) return;
  const double ref_level = level_of(ref_times);
  const double cmp_level = level_of(cmp_times);
  least_ref_ = std::min(least_ref_, ref_level);
  greatest_ref_ = std::max(greatest_ref_, ref_level);
  least_cmp_ = std::min(least_cmp_, cmp_level);
  greatest_cmp_ = std::max(greatest_cmp_, cmp_level);
  orders_of_processes_ *= 4 - 2 / static_cast<double>(pairs());
  const double shift = mean_logarithm(cmp_times) - mean_logarithm(ref_times);
  mean_shifts_ += shift;
  squared_mean_shifts_ += shift * shift;
  all_.add(ref_times, cmp_times);
  stretch_.add(ref_times, cmp_times);
  if (stretch_.fewer() >= samples_in_stretch) means_.add(std::exchange(stretch_, {}).log_ratio_of_means());
}

Status PairedEvidence::change_in(const BettingTest& test, double odds) const {
  const double centre = test.centre();
  if (centre > upper_margin_ && test.is_above(least_change_, odds)) return Status::slow;
  if (centre < lower_margin_ && test.is_below(-least_change_, odds)) return Status::fast;
  return Status::ambiguous;
}

// If both sides were alike, every order of their processes by speed would be as likely as any other, and only
// one has all of CMP's first. That proves a large change in about half the pairs that betting needs. Further
// pairs can only undo a separation, so asking after each adds no chance of a false alarm.
Status PairedEvidence::change_by_separation() const {
  if (orders_of_processes_ < odds_of_others_) return Status::ambiguous;
  if (log_change(greatest_ref_, least_cmp_) > std::max(upper_margin_, least_change_)) return Status::slow;
  if (log_change(least_ref_, greatest_cmp_) < std::min(lower_margin_, -least_change_)) return Status::fast;
  return Status::ambiguous;
}

bool PairedEvidence::is_within(double lowest, double highest) const {
  const double centre = typical_.centre();
  return centre >= lowest && centre <= highest && typical_.is_above(lowest, odds_for_same) &&
         typical_.is_below(highest, odds_for_same);
}

bool PairedEvidence::is_hidden_by_noise_floor() const {
  return is_within(-least_change_, least_change_) &&
         (typical_.is_above(upper_margin_, odds_for_same) || typical_.is_below(lower_margin_, odds_for_same));
}

bool PairedEvidence::lacks_samples() const {
  return all_.fewer() > 0 && all_.fewer() < samples_that_show_a_tail;
}

bool PairedEvidence::suspects_tail() const {
  const double centre = typical_.centre();
  if (all_.fewer() == 0 || centre > upper_margin_ || centre < lower_margin_) return false;
  const double change = all_.log_ratio_of_means();
  const double chance = errors_that_raise_suspicion * std::sqrt(squared_mean_shifts_);
  const bool is_suspected =
      (change > upper_margin_ && mean_shifts_ > chance) || (change < lower_margin_ && mean_shifts_ < -chance);
  return is_suspected &&
         !(means_.is_above(lower_margin_, odds_for_same) && means_.is_below(upper_margin_, odds_for_same));
}

bool PairedEvidence::judges_means() const {
  return suspects_tail() && change_in(means_, odds_of_others_) != Status::ambiguous;
}

bool PairedEvidence::is_settled() const {
  if (change_by_separation() != Status::ambiguous) return true;
  if (change_in(typical_, odds_of_typical_) != Status::ambiguous) return true;
  if (suspects_tail()) return judges_means();
  return is_within(lower_margin_, upper_margin_) || is_hidden_by_noise_floor();
}

Verdict PairedEvidence::verdict() const {
  if (const Status separated = change_by_separation();
      separated != Status::ambiguous && change_in(typical_, odds_of_typical_) == Status::ambiguous) {
    Verdict verdict{.status = separated, .diff = std::expm1(typical_.centre())};
    verdict.low = std::min(verdict.diff, least_cmp_ / greatest_ref_ - 1);
    verdict.high = std::max(verdict.diff, greatest_cmp_ / least_ref_ - 1);
    return verdict;
  }
  const bool of_means = judges_means();
  const BettingTest& test = of_means ? means_ : typical_;
  double odds = of_means ? odds_of_others_ : odds_of_typical_;
  Verdict verdict{.status = change_in(test, odds), .diff = std::expm1(test.centre())};
  if (of_means) {
    verdict.reason = reason::tail_changed;
  } else if (verdict.status == Status::ambiguous) {
    if (!is_within(lower_margin_, upper_margin_)) {
      verdict.reason = is_hidden_by_noise_floor() ? reason::below_noise_floor : reason::out_of_time;
    } else if (suspects_tail()) {
      verdict.reason = reason::tail_suspected;
    } else {
      verdict.status = Status::same;
      odds = odds_for_same;
    }
  }
  verdict.low = std::expm1(test.lower_bound(odds));
  verdict.high = std::expm1(test.upper_bound(odds));
  if (verdict.reason == reason::tail_suspected) {
    const double change_of_means = std::expm1(all_.log_ratio_of_means());
    verdict.low = std::min(verdict.low, change_of_means);
    verdict.high = std::max(verdict.high, change_of_means);
  }
  return verdict;
}

}  // namespace tunedb
