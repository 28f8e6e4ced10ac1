#pragma once

#include "programs/project.hpp"

namespace tunedb::test {

// A project whose benchmark prints simulated times, and adds a line to runs.log whenever it is run.
class ObservedProject : public Project {
public:
  // `keys` follow the name and the metric of the time, and may replace the parameter `x`.
  void write_manifest(const std::string& keys, const fs::path& file = "tunedb.toml") const {
    write(file, "[[benchmark]]\nname = 'demo'\nmetrics.time = { regex = 'took (\\S+)', unit = 'ms' }\n" +
                    keys + (contains(keys, "parameters") ? "\n" : "\nparameters.x = [1, 2, 3]\n"));
  }

  void write_script(const fs::path& name, const std::string& text) const {
    write(name, "#!/bin/sh\n" + text + '\n');
    fs::permissions(path() / name, fs::perms::owner_all);
  }

  // Runs a sweep, and returns its messages.
  std::string sweep(const Words& arguments = {}, const Words& variables = {}) const {
    fs::remove(path() / "runs.log");
    return ok(Words{"run"} + arguments, variables).err;
  }

  bool has_run() const { return !lines("runs.log").empty(); }
  std::string winner() const { return rows({"best", "--revision", "latest"}).only().at("variant"); }
  size_t revisions() const {
    return sql(path() / "cccl_meta_bench.db", "SELECT DISTINCT label FROM sweep").size();
  }
};

// A shell line that prints 4 ms if `x` is the fastest value, and otherwise 8.
inline std::string fastest_is(const std::string& value, const std::string& x = "{x}") {
  return fmt::format("echo x >>runs.log; [ {} = {} ] && echo took 4 || echo took 8", x, value);
}

}  // namespace tunedb::test
