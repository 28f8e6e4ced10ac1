#pragma once

#include <string_view>

#include "db/reader.hpp"

namespace tunedb {

// The sweeps of a file that is parsed whole, with their samples in memory.
class MemoryReader : public Reader, public Source, public std::enable_shared_from_this<MemoryReader> {
public:
  // Adds a sweep whose toolkit, revision and device are "unknown". The reference stays valid.
  Sweep& add_sweep(const fs::path& file, const std::string& benchmark);
  // Keeps the times as the samples of `measurement`, and summarizes them there.
  void attach_samples(Measurement& measurement, std::vector<float> times);

  std::vector<std::string> benchmarks() override;
  std::vector<Sweep> read(const std::string& benchmark) override;

  Samples samples(const Sweep& sweep, const Measurement& measurement) const override;

private:
  std::list<Sweep> sweeps_;
  std::vector<std::vector<float>> times_;  // A measurement's locator is a place in it.
};

// Other tools' files do not say which way a metric points. This tells whether its name is that of a rate or
// a score, of which more is better.
bool is_named_as_maximized(std::string_view metric);

}  // namespace tunedb
