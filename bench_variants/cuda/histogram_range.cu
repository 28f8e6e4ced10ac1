// CUB's histogram with bins between given levels.

// %RANGE% TUNE_THREADS tpb 128:1024:32
// %RANGE% TUNE_ITEMS ipt 4:28:1
// %RANGE% TUNE_VECTOR_LOG2 vec 0:2:1
// %RANGE% TUNE_LOAD_ALGORITHM laid 0:2:1
// %RANGE% TUNE_LOAD_MODIFIER ld 0:2:1
// %RANGE% TUNE_RLE rle 0:1:1
// %RANGE% TUNE_WORK_STEALING ws 0:1:1
// %RANGE% TUNE_MEMORY mem 0:2:1
//
// CUB ignores a vector that does not divide the items.
// %WHERE% ipt % (1 << vec) == 0
// A warp-transposed tile of 32-bit samples must fit 48 KiB of shared memory.
// %WHERE% laid != 1 or tpb * ipt <= 11520
// These would race: a full tile and the last one pad that memory differently, with no barrier between them.
// %WHERE% not (laid == 1 and ws == 0 and (ipt == 8 or ipt == 16) and (ipt >> vec) <= 4)

#include "cuda/histogram.cuh"

namespace tunedb::bench {
namespace {

// Strictly rising from 0 to 2^bits: each inner level is moved to a random place in its even bin.
template <class T>
struct UnevenLevels {
  std::size_t bins;
  int bits;

  __device__ T operator()(std::size_t index) const {
    const std::size_t even = (index << bits) / bins;
    const std::size_t narrowest = (std::size_t{1} << bits) / bins;
    const bool inner = index > 0 && index < bins;
    return static_cast<T>(inner ? even + random_word(index) % narrowest : even);
  }
};

template <class T>
struct RangeBinning {
  const T* levels;
  int bins;

  __device__ int operator()(int sample) const {
    int low = 0;  // levels[low] <= sample < levels[high]
    int high = bins;
    while (high - low > 1) {
      const int middle = low + (high - low) / 2;
      (levels[middle] <= sample ? low : high) = middle;
    }
    return low;
  }
};

template <class Sample>
void range(State& state) {
  const std::size_t bins = bin_count(state, sample_bits<Sample>);
  DeviceArray<Level<Sample>> levels(bins + 1);
  generate(levels, UnevenLevels<Level<Sample>>{bins, sample_bits<Sample>});
  const RangeBinning<Level<Sample>> binning{levels.data(), static_cast<int>(bins)};
  measure_histogram<Sample>(
      state, bins, binning,
      [&levels](void* scratch, std::size_t& scratch_bytes, const Sample* samples, int size, int* counts) {
        return Histogram::HistogramRange(scratch, scratch_bytes, samples, counts,
                                         static_cast<int>(levels.size()), levels.data(), size);
      });
}

}  // namespace

void declare(Suite& suite) { declare_histogram(suite, TUNEDB_TEMPLATE(range)); }

}  // namespace tunedb::bench
