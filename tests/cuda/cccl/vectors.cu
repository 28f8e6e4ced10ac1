// The simulated runtime runs `simcuda_run_kernel` in place of the kernel. With 32 threads, that misses an
// element.

// %RANGE% TUNE_THREADS tpb 32:64:32
#include <cuda_profiler_api.h>
#include <thrust/device_vector.h>

#include <tunedb/cuda.cuh>

#include "nvbench_helper.cuh"

#if TUNE_BASE
#define TUNE_THREADS 256
#endif

__global__ void fill_squares(float*, int*) {}

extern "C" void simcuda_run_kernel(const char* name, int64_t, int64_t threads, void** arguments) {
  if (std::string_view(name).find("fill_squares") == std::string_view::npos) return;
  for (int i = 0; i < elements_of_input() - (threads == 32); ++i) {
    (*static_cast<float**>(arguments[0]))[i] =
        static_cast<float>(i * i) + static_cast<float>(threads) * 1e-5F;
    (*static_cast<int**>(arguments[1]))[i] = i;
  }
}

void tunedb::bench::declare(Suite& suite) {
  suite.add("base", [](State& state) {
    thrust::device_vector<float> squares(elements_of_input());
    thrust::device_vector<int> indices(elements_of_input());
    // NVBench marks its launch in this way.
    const auto launch = [&] {
      cudaProfilerStart();
      fill_squares<<<1, TUNE_THREADS>>>(squares.data().get(), indices.data().get());
      cudaProfilerStop();
    };
    state.measure(launch, [] { return true; });
  });
}
