#include "db/formats/nvbench_json.hpp"

#include <bit>
#include <cstring>

#include "util/error.hpp"
#include "util/log.hpp"

namespace tunedb::nvbench {
namespace {

static_assert(std::endian::native == std::endian::little);

// The stated name is relative to the JSON file, or in older versions to where the benchmark ran.
fs::path locate(const fs::path& json_file, const fs::path& stated, std::string_view folder_suffix) {
  const fs::path folder = json_file.parent_path();
  const fs::path beside = folder / stated.parent_path().filename() / stated.filename();
  const fs::path renamed = fs::path(json_file.string().append(folder_suffix)) / stated.filename();
  std::error_code ignored;
  for (const fs::path& candidate : {renamed, beside, folder / stated}) {
    if (fs::is_regular_file(candidate, ignored)) return candidate;
  }
  throw Error("the sample file {} is missing", beside.string());
}

std::vector<float> read_floats(const fs::path& json_file, const Sidecar& sidecar,
                               std::string_view folder_suffix) {
  if (sidecar.filename.empty()) throw Error("NVBench could not write its sample file");
  const fs::path path = locate(json_file, sidecar.filename, folder_suffix);
  const std::string bytes = read_file(path, most_samples * sizeof(float));
  std::vector<float> values(bytes.size() / sizeof(float));
  if (bytes.size() % sizeof(float) != 0 || (sidecar.count >= 0 && std::ssize(values) != sidecar.count)) {
    throw Error("the sample file {} has {} bytes, not those of {} samples", path.string(), bytes.size(),
                sidecar.count);
  }
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
  if (!are_plausible(values))
    throw Error("the sample file {} holds values that cannot be samples", path.string());
  return values;
}

}  // namespace

Samples read_sidecars(const fs::path& json_file, const StateResult& state) {
  if (!state.times) throw Error("it names no sample file");
  Samples samples{read_floats(json_file, *state.times, "-bin"), {}};
  if (!is_duration(median(samples.times)))
    throw Error("the sample file {} holds no times", state.times->filename);
  try {
    if (state.clocks) samples.clocks = read_floats(json_file, *state.clocks, "-freqs-bin");
  } catch (const Error& cause) {
    log::warn("{}: {}; going on without those clock frequencies", json_file.string(), cause.what());
  }
  if (samples.clocks.size() != samples.times.size()) samples.clocks.clear();
  return samples;
}

}  // namespace tunedb::nvbench
