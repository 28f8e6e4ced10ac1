#pragma once

#include <array>
#include <span>

#include "model/level.hpp"

namespace tunedb {

// The samples within some fences in each tenth of a run. A tenth may hold none.
using Batches = std::array<Moments, 10>;
Batches batches_of(std::span<const float> in_order, const Fences& fences);

// The variance of the batches' means that sampling does not explain.
double drift_variance(const Batches& batches);

}  // namespace tunedb
