#pragma once

#include "support/program.hpp"

namespace tunedb::test {

// A configured copy of a CMake project under tests/, whose sources a test may edit.
class SampleProject {
public:
  // `added` holds further files by their names.
  SampleProject(const fs::path& original, const Words& cmake_arguments,
                const std::map<std::string, std::string>& added = {});

  // Puts -C before the arguments, and logs compiles and runs.
  Command command(const Words& arguments, const Words& environment = {}) const;
  Ran run(const Words& arguments, const Words& environment = {}) const;
  Ran succeed(const Words& arguments, const Words& environment = {}) const;
  JsonRows rows(const Words& arguments, const Words& environment = {}) const;

  // The lines that start with `event` ("compile", "begin" or "end"), since the log was last cleared.
  Words logged(const std::string& event = "") const;
  void clear_log() const;
  void edit(const std::string& file, const std::string& from, const std::string& to) const;

  const TemporaryDirectory folder;
  const fs::path sources = folder / "sources";
  const fs::path build = folder / "build dir";
  const fs::path database = build / "cccl_meta_bench.db";

private:
  Words with_log(const Words& environment) const;
};

// A copy of tests/standin. Its timings are simulated.
class Standin : public SampleProject {
public:
  explicit Standin(const std::string& generator = "Ninja");

  // The file for SIM_BROKEN or SIM_THROTTLE. It stands for a card's state, so it lies where it is no input.
  fs::path card_file() const {
    fs::create_directories(folder / ".cache");
    return folder / ".cache/card";
  }
};

// A full sweep of sim.tile and sim.plain, made once for each test program. It must not be changed.
const Standin& swept();

}  // namespace tunedb::test
