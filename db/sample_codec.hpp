#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/sweep.hpp"

namespace tunedb {

// Lossless, and in the order given. Times are fpzip, which CCCL's scripts read; clocks mostly repeat, so
// zstd.
PackedSamples pack(const Samples& samples);
// Throws Error, which says what is wrong but not where.
Samples unpack(const PackedSamples& packed);

// As unpack, for a Source: the error names the file and the state.
Samples unpack_stored(const PackedSamples& packed, const Sweep& sweep, const Measurement& measurement);

// A source whose file keeps the samples packed.
class PackedSource : public Source {
public:
  Samples samples(const Sweep& sweep, const Measurement& measurement) const override {
    return unpack_stored(*packed(sweep, measurement), sweep, measurement);
  }
};

// Decodes a lossless, one-dimensional float32 fpzip stream with its header. Throws Error, which says what is
// wrong with it. libfpzip cannot serve: it takes no length, and indexes out of bounds on a damaged stream.
std::vector<float> decode_fpzip(std::string_view stream);

}  // namespace tunedb
