#pragma once

#include "driver/engine/target.hpp"
#include "driver/targets/cmake/run_context.hpp"

namespace tunedb {

// Compares the device vectors that each variant of a CUB benchmark leaves with base's, in every state. Each
// is built once more for that, as vector_dump.cuh describes, so the timed builds stay as they will ship.
std::vector<OutputVerdict> check_device_vectors(const RunContext& context, const TargetBenchmark& benchmark,
                                                const Workload& workload,
                                                const std::vector<Variant>& variants, const Card& card,
                                                unsigned jobs);

}  // namespace tunedb
