#include "db/sample_codec.hpp"

#include <fpzip.h>
#include <zstd.h>

#include <memory>

#include "util/error.hpp"

namespace tunedb {
namespace {

std::string pack_times(const std::vector<float>& times) {
  // A value costs at most 16 bits for its symbol and 31 for its step.
  std::string bytes(8 * times.size() + 1024, '\0');
  const std::unique_ptr<FPZ, void (*)(FPZ*)> stream(fpzip_write_to_buffer(bytes.data(), bytes.size()),
                                                    fpzip_write_close);
  *stream = {FPZIP_TYPE_FLOAT, 0, static_cast<int>(times.size()), 1, 1, 1};
  const size_t size = fpzip_write_header(stream.get()) != 0 ? fpzip_write(stream.get(), times.data()) : 0;
  if (size == 0) throw std::runtime_error("fpzip failed to compress samples");
  bytes.resize(size);
  return bytes;
}

std::string pack_clocks(const std::vector<float>& clocks) {
  if (clocks.empty()) return {};
  const size_t plain_size = clocks.size() * sizeof(float);
  std::string bytes(ZSTD_compressBound(plain_size), '\0');
  const size_t size =
      ZSTD_compress(bytes.data(), bytes.size(), clocks.data(), plain_size, ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  bytes.resize(size);
  return bytes;
}

}  // namespace

PackedSamples pack(const Samples& samples) {
  return {pack_times(samples.times), pack_clocks(samples.clocks)};
}

Samples unpack(const PackedSamples& packed) {
  Samples samples{decode_fpzip(packed.times), {}};
  if (!packed.clocks.empty()) {
    samples.clocks.resize(samples.times.size());
    const size_t size = samples.clocks.size() * sizeof(float);
    if (ZSTD_decompress(samples.clocks.data(), size, packed.clocks.data(), packed.clocks.size()) != size) {
      throw Error("their clock frequencies are damaged");
    }
  }
  if (!are_plausible(samples.times) || !are_plausible(samples.clocks)) {
    throw Error("they hold values that cannot be times");
  }
  return samples;
}

Samples unpack_stored(const PackedSamples& packed, const Sweep& sweep, const Measurement& measurement) {
  try {
    Samples samples = unpack(packed);
    if (measurement.count != 0 && measurement.count != samples.times.size()) {
      throw Error("there are {} where {} were stored", samples.times.size(), measurement.count);
    }
    return samples;
  } catch (const Error& cause) {
    throw Error(
        "{}: cannot read the samples in row {}, of {}: {}; restore the file, or measure that state again",
        sweep.file, measurement.locator, sweep.describe_state(measurement.state), cause.what());
  }
}

}  // namespace tunedb
