#include "db/formats/memory_reader.hpp"

#include <algorithm>
#include <array>

#include "util/text.hpp"

namespace tunedb {

Sweep& MemoryReader::add_sweep(const fs::path& file, const std::string& benchmark) {
  Sweep& sweep = sweeps_.emplace_back(Sweep{.file = file, .benchmark = benchmark});
  sweep.toolkit = sweep.revision = sweep.label = sweep.device.name = "unknown";
  return sweep;
}

void MemoryReader::attach_samples(Measurement& measurement, std::vector<float> times) {
  measurement.summarize(times);
  measurement.locator = std::ssize(times_);
  times_.push_back(std::move(times));
}

std::vector<std::string> MemoryReader::benchmarks() {
  std::set<std::string> names;
  for (const Sweep& sweep : sweeps_) names.insert(sweep.benchmark);
  return {names.begin(), names.end()};
}

std::vector<Sweep> MemoryReader::read(const std::string& benchmark) {
  std::vector<Sweep> sweeps;
  for (const Sweep& sweep : sweeps_) {
    if (sweep.benchmark == benchmark) sweeps.emplace_back(sweep).source = shared_from_this();
  }
  return sweeps;
}

Samples MemoryReader::samples(const Sweep& /*sweep*/, const Measurement& measurement) const {
  return {times_.at(static_cast<size_t>(measurement.locator))};
}

bool is_named_as_maximized(std::string_view metric) {
  // "Rate" is not among these, because a miss rate or an error rate should be low.
  constexpr std::array endings = {"/s",        "/sec",       "/second",   "/ms",     "/us",    "/ns",
                                  "/w",        "/j",         "per_s",     "per_sec", "persec", "per_second",
                                  "persecond", "per second", "flops",     "iops",    "bps",    "fps",
                                  "qps",       "throughput", "bandwidth", "speedup"};
  std::string name = lowercase(metric);
  // A unit may stand in brackets, as in "Speed (GB/s)".
  if (name.ends_with(')') || name.ends_with(']')) name.pop_back();
  return name == "score" || name == "fitness" ||
         std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
}

}  // namespace tunedb
