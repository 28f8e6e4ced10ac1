#include "analysis/verdict.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "analysis/finding.hpp"
#include "analysis/verdict_reasons.hpp"

namespace tunedb {
namespace {

// The most that every run on both sides can offer, so that like is compared with like.
enum class Basis { samples, means, medians };

using Runs = std::span<const Run>;

template <class Predicate>
bool any_run(Runs ref, Runs cmp, const Predicate& holds) {
  return std::ranges::any_of(ref, holds) || std::ranges::any_of(cmp, holds);
}

Basis basis_of(Runs ref, Runs cmp) {
  const auto has_only_median = [](const Run& run) {
    return run.samples.times.empty() && !(run.summary.mean > 0) && run.summary.center > 0;
  };
  const auto has_only_mean = [](const Run& run) { return run.samples.times.empty() && run.summary.mean > 0; };
  if (any_run(ref, cmp, has_only_median)) return Basis::medians;
  return any_run(ref, cmp, has_only_mean) ? Basis::means : Basis::samples;
}

std::optional<RunProfile> profile_of(const Run& run, Basis basis) {
  const std::vector<float>& times = run.samples.times;
  if (basis == Basis::samples) return profile_of_samples(times, !run.samples.clocks.empty());
  if (!are_plausible(times)) return std::nullopt;
  Measurement summary = run.summary;
  if (!times.empty()) {
    summary.summarize(times);
    summary.center = median(times);
  }
  return profile_of_summary(summary, basis == Basis::medians);
}

std::optional<RunProfile> profile_of_cycles(const Run& run, std::vector<std::vector<float>>& storage) {
  std::vector<float>& cycles = storage.emplace_back(run.samples.times.size());
  std::ranges::transform(run.samples.times, run.samples.clocks, cycles.begin(), std::multiplies<>());
  return profile_of_samples(cycles, true);
}

// A run without a usable timing is left out.
template <class ProfileOf>
std::vector<RunProfile> profiles_of(Runs runs, const ProfileOf& profile_of_run) {
  std::vector<RunProfile> profiles;
  for (const Run& run : runs) {
    if (std::optional<RunProfile> profile = profile_of_run(run)) profiles.push_back(std::move(*profile));
  }
  return profiles;
}

// Whether every sample has a clock, and the runs' mean clocks differ enough to bear on a verdict.
bool clocks_matter(Runs ref, Runs cmp, double margin) {
  const auto lacks_clocks = [](const Run& run) {
    const std::vector<float>& clocks = run.samples.clocks;
    return clocks.empty() || clocks.size() != run.samples.times.size() ||
           !std::ranges::all_of(clocks, [](float clock) { return clock > 0 && known(clock); });
  };
  if (any_run(ref, cmp, lacks_clocks)) return false;
  const double first = mean(ref[0].samples.clocks);
  return any_run(
      ref, cmp, [&](const Run& run) { return std::abs(mean(run.samples.clocks) / first - 1) > margin / 20; });
}

std::optional<Finding> assess_cycles(Runs ref, Runs cmp, const VerdictRules& rules) {
  if (!clocks_matter(ref, cmp, rules.margin)) return std::nullopt;
  std::vector<std::vector<float>> storage;
  const auto in_cycles = [&](const Run& run) { return profile_of_cycles(run, storage); };
  const std::vector<RunProfile> before = profiles_of(ref, in_cycles);
  const std::vector<RunProfile> after = profiles_of(cmp, in_cycles);
  if (before.empty() || after.empty()) return std::nullopt;
  return assess(before, after, rules);
}

double mean_of(RunProfiles side, double (*figure)(const RunProfile&)) {
  if (side.empty()) return unknown;
  double sum = 0;
  for (const RunProfile& run : side) sum += figure(run);
  return sum / static_cast<double>(side.size());
}

double noise_of(const RunProfile& run) { return run.noise; }
double time_of(const RunProfile& run) { return run.typical.value; }
double plain_time_of(const RunProfile& run) { return run.plain.value; }

void cover(Verdict& verdict, double diff) {
  verdict.low = std::min(verdict.low, diff);
  verdict.high = std::max(verdict.high, diff);
}

void set_ambiguous(Verdict& verdict, std::string_view reason) {
  verdict.status = Status::ambiguous;
  verdict.reason = reason;
}

// Time follows the clock in a compute-bound kernel and cycles follow it in a memory-bound one.
// Which this is, nobody has said, so both must agree.
void weigh_cycles(Verdict& verdict, const Finding& cycles, double margin) {
  cover(verdict, cycles.contrast.low());
  cover(verdict, cycles.contrast.high());
  const bool are_apart = std::abs(cycles.contrast.diff() - verdict.diff) > margin / 2;
  if (verdict.status == Status::ambiguous) {
    if (are_apart && verdict.reason != reason::runs_differ) verdict.reason = reason::clocks_differ;
  } else if (cycles.status != verdict.status) {
    set_ambiguous(verdict, are_apart || cycles.reason.empty() ? reason::clocks_differ : cycles.reason);
  }
}

// An interval must not say more, or less, than the status does.
void fit_interval_to_status(Verdict& verdict, double margin) {
  if (verdict.status == Status::same) {
    verdict.low = std::max(verdict.low, -margin);
    verdict.high = std::min(verdict.high, margin);
  } else if (verdict.status == Status::ambiguous) {
    if (std::abs(verdict.diff) > margin) cover(verdict, 0);
    if (verdict.low > -margin && verdict.high < margin) cover(verdict, std::copysign(margin, verdict.diff));
  }
}

}  // namespace

Verdict judge(Runs ref, Runs cmp, const VerdictRules& rules) {
  const auto in_seconds = [basis = basis_of(ref, cmp)](const Run& run) { return profile_of(run, basis); };
  const std::vector<RunProfile> before = profiles_of(ref, in_seconds);
  const std::vector<RunProfile> after = profiles_of(cmp, in_seconds);
  Verdict verdict{.ref_noise = mean_of(before, noise_of), .cmp_noise = mean_of(after, noise_of)};
  if (before.empty() || after.empty()) {
    verdict.ref_time = mean_of(before, time_of);
    verdict.cmp_time = mean_of(after, time_of);
    verdict.reason = reason::no_timing;
    return verdict;
  }

  const Finding time = assess(before, after, rules);
  verdict.status = time.status;
  verdict.reason = time.reason;
  verdict.ref_time = time.contrast.ref;
  verdict.cmp_time = time.contrast.cmp;
  verdict.diff = time.contrast.diff();
  verdict.low = time.contrast.low();
  verdict.high = time.contrast.high();
  if (time.reason == reason::tail)
    cover(verdict, mean_of(after, plain_time_of) / mean_of(before, plain_time_of) - 1);
  if (const std::optional<Finding> cycles = assess_cycles(ref, cmp, rules))
    weigh_cycles(verdict, *cycles, rules.margin);

  const auto is_short = [](const RunProfile& run) { return run.count < few_samples; };
  if (verdict.status == Status::ambiguous &&
      (std::ranges::any_of(before, is_short) || std::ranges::any_of(after, is_short)))
    verdict.reason = reason::few_samples;
  fit_interval_to_status(verdict, rules.margin);
  return verdict;
}

}  // namespace tunedb
