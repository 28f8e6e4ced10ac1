// A simulated launch is quicker with fewer threads and items.
// %RANGE% TUNE_ITEMS ipt 4:7:1
// %RANGE% TUNE_THREADS tpb 64:96:32
#include <tunedb/cuda.cuh>

#include "device_reduce.cuh"
#include "nvbench_helper.cuh"

#if !TUNE_BASE
template <class T>
struct policy_selector {
  __host__ __device__ constexpr ReducePolicy operator()(cuda::compute_capability) const {
    const int nominal_bytes = 4;
    return {TUNE_THREADS, TUNE_ITEMS * nominal_bytes / int{sizeof(T)}};
  }
};
#endif

template <class T>
void measure(tunedb::bench::State& state) {
  const tunedb::bench::DeviceArray<T> data(elements_of_input());
#if TUNE_BASE
  const int env = 0;
#else
  const policy_selector<T> env;  // CCCL passes this through cuda::execution::tune.
#endif
  state.measure([&] { reduce(data.data(), env); }, [] { return true; });
}

void tunedb::bench::declare(Suite& suite) {
  suite.add("base", TUNEDB_TEMPLATE(measure), TUNEDB_TYPES(T, int32_t, int64_t));
}
