// What the even and range histograms share: input, reference, scratch memory and axes.
#pragma once

#include <climits>
#include <type_traits>

#include "common/histogram_input.hpp"
#include "cuda/histogram_policy.cuh"
#include "cuda/plain_kernels.cuh"

namespace tunedb::bench {

// Samples lie in [0, 2^sample_bits). None is negative, because CUB indexes its private bins with a byte
// sample as it is, and would drop those. Wider types leave a bit free, so that the top level is of the
// sample's type.
template <class Sample>
inline constexpr int sample_bits = sizeof(Sample) == 1 ? 7 : 8 * static_cast<int>(sizeof(Sample)) - 2;

// A byte holds neither the level 128 nor 128 bins. Bytes meet their levels only after counting, so int is
// free.
template <class Sample>
using Level = std::conditional_t<sizeof(Sample) == 1, int, Sample>;

// A warp adds equal bins together; an atomic for each sample would crawl when most samples are equal.
template <class Sample, class Binning>
__global__ void reference_histogram(const Sample* samples, std::size_t size, Binning bin_of, int* counts) {
  for (std::size_t i = first_index(); i < size; i += index_stride()) {
    const int bin = bin_of(samples[i]);
    const unsigned peers = __match_any_sync(__activemask(), bin);
    const int leader = __ffs(static_cast<int>(peers)) - 1;
    if (static_cast<int>(threadIdx.x % 32) == leader) atomicAdd(counts + bin, __popc(peers));
  }
}

// `dispatch(scratch, scratch_bytes, samples, size, counts)` calls CUB; `bin_of` is the reference for one
// sample.
template <class Sample, class Binning, class Dispatch>
void measure_histogram(State& state, std::size_t bins, Binning bin_of, Dispatch dispatch) {
  const std::size_t size = element_count(state);
  const SkewedSamples<Sample> sample_at{sample_bits<Sample>, words_for_entropy(state)};
  std::size_t scratch_bytes = 0;
  check_cuda(dispatch(nullptr, scratch_bytes, nullptr, static_cast<int>(size), nullptr));
  // The scratch memory is a set of bins for each block, which CUB finds at block * bins, an int.
  if (scratch_bytes / sizeof(int) > std::size_t{INT_MAX} + bins)
    state.skip("blocks times bins overflows CUB's int");
  skip_unless_memory_for(state, scratch_bytes + size * sizeof(Sample) + 2 * bins * sizeof(int));

  DeviceArray<Sample> samples(size);
  generate(samples, sample_at);
  const DeviceArray<int> expected{std::vector<int>(bins)};
  reference_histogram<<<plain_blocks, plain_threads>>>(samples.data(), size, bin_of, expected.data());
  check_cuda(cudaGetLastError());

  const DeviceArray<char> scratch(scratch_bytes);
  const DeviceArray<int> counts(bins);
  state.set_work(size, samples.bytes() + counts.bytes());
  state.measure(
      [&] {
        check_cuda(
            dispatch(scratch.data(), scratch_bytes, samples.data(), static_cast<int>(size), counts.data()));
      },
      [&] { return counts.to_host() == expected.to_host(); });
}

template <class Function>
void declare_histogram(Suite& suite, Function body) {
  suite.add("base", body, TUNEDB_TYPES(SampleT, std::int8_t, std::int16_t, std::int32_t))
      .pow2_axis("Elements{io}", {16, 20, 24, 28})
      .int_axis("Bins", {32, 64, 128, 2048, 2097152})
      .string_axis("Entropy", {"1.000", "0.544", "0.201"});
}

}  // namespace tunedb::bench
