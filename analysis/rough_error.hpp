#pragma once

#include "analysis/standard_error.hpp"

namespace tunedb {

inline double rough_error_of_time(const Measurement& measurement) {
  return std::max(assumed_noise_floor, error_of_time(measurement));
}
inline double rough_error_of_speedup(const Attempts& attempts) { return typical_error_of_speedup(attempts); }

}  // namespace tunedb
