// CUB's device-wide sum.

// %RANGE% TUNE_THREADS tpb 128:1024:32
// %RANGE% TUNE_ITEMS ipt 4:24:1
// %RANGE% TUNE_VECTOR_LOG2 vec 0:2:1
//
// CUB ignores a vector that does not divide the items.
// %WHERE% ipt % (1 << vec) == 0

#if TUNE_BASE
#include <cub/device/device_reduce.cuh>
#else
#include <cub/device/dispatch/dispatch_reduce.cuh>
#endif

#include "cuda/plain_kernels.cuh"

namespace tunedb::bench {
namespace {

#if TUNE_BASE
template <class T>
cudaError_t cub_sum(void* scratch, std::size_t& scratch_bytes, const T* terms, T* total, unsigned size) {
  return cub::DeviceReduce::Sum(scratch, scratch_bytes, terms, total, size);
}
#else
// In place of CUB's scaling by the size of the type, so that a label says what runs.
struct Unscaled {
  static constexpr int BLOCK_THREADS = TUNE_THREADS;
  static constexpr int ITEMS_PER_THREAD = TUNE_ITEMS;
};

template <class T>
struct PolicyHub {
  struct MaxPolicy : cub::ChainedPolicy<500, MaxPolicy, MaxPolicy> {
    using ReducePolicy = cub::AgentReducePolicy<TUNE_THREADS, TUNE_ITEMS, T, 1 << TUNE_VECTOR_LOG2,
                                                cub::BLOCK_REDUCE_WARP_REDUCTIONS, cub::LOAD_LDG, Unscaled>;
    using SingleTilePolicy = ReducePolicy;
    using SegmentedReducePolicy = ReducePolicy;
    using ReduceNondeterministicPolicy = ReducePolicy;
  };
};

// CUB's public functions take no policy, so variants call the layer beneath. Its parameters differ between
// releases, as does the operator that it recognizes as a sum.
#if CUB_VERSION >= 200800
using Plus = cuda::std::plus<>;
#else
using Plus = cub::Sum;
#endif

template <class T, class... Rest>
using DispatchWith = cub::DispatchReduce<const T*, T*, unsigned, Plus, T, T, Rest...>;

template <class T>
#if CUB_VERSION >= 300100
using SumDispatch = DispatchWith<T, cuda::std::identity, PolicyHub<T> >;
#elif CUB_VERSION >= 300000
using SumDispatch = DispatchWith<T, cuda::std::__identity, PolicyHub<T> >;
#else
using SumDispatch = DispatchWith<T, PolicyHub<T> >;
#endif

template <class T>
cudaError_t cub_sum(void* scratch, std::size_t& scratch_bytes, const T* terms, T* total, unsigned size) {
  return SumDispatch<T>::Dispatch(scratch, scratch_bytes, terms, total, size, Plus{}, T{}, nullptr);
}
#endif

// Odd numbers from -15 to 15. Losing one changes the sum, and the partial sums wander so little from zero
// that even floats add them exactly, in any order.
template <class T>
struct Term {
  __device__ T operator()(std::size_t index) const {
    return static_cast<T>(static_cast<int>(random_word(index) % 16) * 2 - 15);
  }
};

template <class T>
void sum(State& state) {
  const std::size_t size = element_count(state);
  skip_unless_memory_for(state, size * sizeof(T));
  DeviceArray<T> terms(size);
  generate(terms, Term<T>{});
  const auto expected = static_cast<T>(plain_sum(size, Term<int>{}));
  const DeviceArray<T> total(std::vector<T>(1, expected + 1));

  std::size_t scratch_bytes = 0;
  const auto dispatch = [&](void* scratch) {
    check_cuda(cub_sum<T>(scratch, scratch_bytes, terms.data(), total.data(), static_cast<unsigned>(size)));
  };
  dispatch(nullptr);
  const DeviceArray<char> scratch(scratch_bytes);
  state.set_work(size, terms.bytes() + total.bytes());
  state.measure([&] { dispatch(scratch.data()); }, [&] { return total.to_host().front() == expected; });
}

}  // namespace

void declare(Suite& suite) {
  const auto types = TUNEDB_TYPES(T, std::int32_t, std::int64_t, float, double);
  suite.add("base", TUNEDB_TEMPLATE(sum), types).pow2_axis("Elements{io}", {16, 20, 24, 28});
}

}  // namespace tunedb::bench
