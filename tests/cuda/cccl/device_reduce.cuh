#pragma once

#include <cuda/__device/compute_capability.h>
#include <cuda/std/__execution/env.h>

#include <ostream>

struct ReducePolicy {
  int threads;
  int items;
  friend std::ostream& operator<<(std::ostream& out, const ReducePolicy& policy) {
    return out << "ReducePolicy { .threads = " << policy.threads << ", .items = " << policy.items << " }";
  }
};

template <class T>
struct shipped_selector {
  __host__ __device__ constexpr ReducePolicy operator()(cuda::compute_capability card) const {
    return {card.number >= 90 ? 256 : 192, 3};
  }
};

template <class Selector, class T>
__global__ void reduce_kernel(T* data) {
#ifdef __CUDA_ARCH__
  constexpr ReducePolicy policy = Selector{}({__CUDA_ARCH__ / 100, 0});
  for (int i = 0; i < policy.items; ++i) data[threadIdx.x] += data[threadIdx.x + (i + 1) * policy.threads];
#endif
}

template <class T, class Env>
void reduce(T* data, Env) {
  using Selector = cuda::std::execution::__query_result_or_t<Env, ReducePolicy, shipped_selector<T>>;
  constexpr ReducePolicy policy = Selector{}({9, 0});
  reduce_kernel<Selector><<<100 * policy.items, policy.threads>>>(data);
}
