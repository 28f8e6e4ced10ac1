// CUB's histogram with bins of equal width.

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

struct EvenBinning {
  long long bins;
  int bits;

  __device__ int operator()(int sample) const { return static_cast<int>((sample * bins) >> bits); }
};

template <class Sample>
void even(State& state) {
  constexpr int bits = sample_bits<Sample>;
  const std::size_t bins = bin_count(state, bits);
  const int levels = static_cast<int>(bins) + 1;
  measure_histogram<Sample>(
      state, bins, EvenBinning{static_cast<long long>(bins), bits},
      [levels](void* scratch, std::size_t& scratch_bytes, const Sample* samples, int size, int* counts) {
        constexpr Level<Sample> lowest = 0;
        constexpr Level<Sample> past_highest = 1 << sample_bits<Sample>;
        return Histogram::HistogramEven(scratch, scratch_bytes, samples, counts, levels, lowest, past_highest,
                                        size);
      });
}

}  // namespace

void declare(Suite& suite) { declare_histogram(suite, TUNEDB_TEMPLATE(even)); }

}  // namespace tunedb::bench
