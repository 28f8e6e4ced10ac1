#pragma once

namespace cuda {

struct compute_capability {
  __host__ __device__ constexpr compute_capability(int major = 0, int minor = 0)
      : number(10 * major + minor) {}
  int number;
};

}  // namespace cuda
