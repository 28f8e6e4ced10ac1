#include "analysis/drift.hpp"

#include <algorithm>
#include <numeric>

namespace tunedb {

Batches batches_of(std::span<const float> in_order, const Fences& fences) {
  Batches batches;
  for (size_t i = 0; i < batches.size(); ++i) {
    batches[i].pivot = std::midpoint(fences.low, fences.high);
    const size_t first = i * in_order.size() / batches.size();
    const size_t end = (i + 1) * in_order.size() / batches.size();
    for (const float time : in_order.subspan(first, end - first)) {
      if (time >= fences.low && time <= fences.high) batches[i].add(time);
    }
  }
  return batches;
}

double drift_variance(const Batches& batches) {
  // The means scatter more than expected half the time, and calling all of that drift would hide changes.
  constexpr double allowance = 2;
  Moments means{batches[0].pivot};
  double within = 0;
  double samples = 0;
  for (const Moments& batch : batches) {
    if (batch.count == 0) continue;
    means.add(batch.mean(), batch.count);
    within += batch.variance() * (batch.count - 1);
    samples += batch.count;
  }
  const auto filled =
      static_cast<double>(std::ranges::count_if(batches, [](auto& b) { return b.count > 0; }));
  if (filled < 2 || samples <= filled) return 0;
  const double between = means.variance() * (samples - 1) / (filled - 1);
  return std::max(0.0, between - allowance * within / (samples - filled)) * filled / samples;
}

}  // namespace tunedb
