// CUB's histograms of one channel: as shipped for base, and under the policy that a variant's parameters
// stand for.
#pragma once

#include <cub/device/device_histogram.cuh>
#include <type_traits>

namespace tunedb::bench {

#if TUNE_BASE
using Histogram = cub::DeviceHistogram;
#else
// CUB's public functions take no policy, so variants call the layer beneath. Its arguments differ between
// releases.
#if CUB_VERSION >= 300000
template <class T>
using PerChannel = cuda::std::array<T, 1>;
#else
template <class T>
using PerChannel = T[1];
#endif

#if CUB_VERSION >= 200800
template <class Sample>
using IsByte = cuda::std::bool_constant<sizeof(Sample) == 1>;
#else
template <class Sample>
using IsByte = cub::Int2Type<sizeof(Sample) == 1>;
#endif

template <class Level>
using LevelPointer = std::conditional_t<(CUB_VERSION >= 200500), const Level*, Level*>;

// BLOCK_LOAD_TRANSPOSE is left out: the agent has no barrier between tiles, so its exchanges would race.
inline constexpr cub::BlockLoadAlgorithm load_algorithms[] = {
    cub::BLOCK_LOAD_DIRECT, cub::BLOCK_LOAD_WARP_TRANSPOSE, cub::BLOCK_LOAD_STRIPED};
inline constexpr cub::CacheLoadModifier load_modifiers[] = {cub::LOAD_DEFAULT, cub::LOAD_LDG, cub::LOAD_CA};
inline constexpr cub::BlockHistogramMemoryPreference memory_preferences[] = {cub::GMEM, cub::SMEM,
                                                                             cub::BLEND};

// Has the two functions of cub::DeviceHistogram that the benchmarks call.
struct Histogram {
  struct MaxPolicy : cub::ChainedPolicy<500, MaxPolicy, MaxPolicy> {
    using AgentHistogramPolicyT = cub::AgentHistogramPolicy<
        TUNE_THREADS, TUNE_ITEMS, load_algorithms[TUNE_LOAD_ALGORITHM], load_modifiers[TUNE_LOAD_MODIFIER],
        TUNE_RLE != 0, memory_preferences[TUNE_MEMORY], TUNE_WORK_STEALING != 0, 1 << TUNE_VECTOR_LOG2>;
    // CUB 3.2 reads this. It is not tuned, and has the value that CUB ships.
    static constexpr int pdl_trigger_next_launch_in_init_kernel_max_bin_count = 2048;
  };

  template <class Sample, class Level>
  using Dispatch = cub::DispatchHistogram<1, 1, const Sample*, int, Level, int, Histogram>;

  template <class Sample, class Level>
  static cudaError_t HistogramEven(void* scratch, std::size_t& scratch_bytes, const Sample* samples,
                                   int* counts, int level_count, Level lowest, Level past_highest, int size) {
    PerChannel<int*> outputs = {counts};
    PerChannel<int> level_counts = {level_count};
    PerChannel<Level> lower = {lowest};
    PerChannel<Level> upper = {past_highest};
    return Dispatch<Sample, Level>::DispatchEven(scratch, scratch_bytes, samples, outputs, level_counts,
                                                 lower, upper, size, 1, size, nullptr, IsByte<Sample>{});
  }

  template <class Sample, class Level>
  static cudaError_t HistogramRange(void* scratch, std::size_t& scratch_bytes, const Sample* samples,
                                    int* counts, int level_count, Level* levels, int size) {
    PerChannel<int*> outputs = {counts};
    PerChannel<int> level_counts = {level_count};
    PerChannel<LevelPointer<Level> > all_levels = {levels};
    return Dispatch<Sample, Level>::DispatchRange(scratch, scratch_bytes, samples, outputs, level_counts,
                                                  all_levels, size, 1, size, nullptr, IsByte<Sample>{});
  }
};
#endif

}  // namespace tunedb::bench
