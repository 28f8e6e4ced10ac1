#pragma once

#include <utility>

#include "support/standin.hpp"

namespace tunedb::test {

// The cards of tests/simcuda, which the processes of one test share. Its times are simulated.
class SimulatedMachine {
public:
  explicit SimulatedMachine(Words settings = {}) : settings_(std::move(settings)) {
    write_file(folder_ / "log", "");
  }

  Words environment() const {
    const fs::path libraries = program().parent_path().parent_path() / "tests/simcuda";
    return settings_ + Words{"LD_LIBRARY_PATH=" + libraries.string(),
                             "SIMCUDA_STATE=" + folder_.path().string(),
                             "SIMCUDA_LOG=" + (folder_ / "log").string()};
  }

  // The lines of the log that have `event` after the number of the process.
  Words logged(const std::string& event) const {
    Words lines;
    const std::string text = read_file(folder_ / "log");
    for (const std::string_view line : split(text, '\n')) {
      if (line.substr(line.find(' ') + 1).starts_with(event)) lines.emplace_back(line);
    }
    return lines;
  }

private:
  Words settings_;
  TemporaryDirectory folder_;
};

// One build directory, for sm_90, serves all tests, since the harness takes nvcc a while.
inline const SampleProject& cuda_project() {
  static const SampleProject project("tests/cuda/project", {"-G", "Ninja"});
  return project;
}

}  // namespace tunedb::test
