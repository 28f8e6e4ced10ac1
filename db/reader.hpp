#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "model/sweep.hpp"
#include "util/error.hpp"
#include "util/files.hpp"

namespace tunedb {

// Hears of a part of a file that cannot be read. If it returns, the rest is still read.
using OnDamage = std::function<void(const Error&)>;
// Logs an error, so that the command goes on but does not succeed.
void report_damage(const Error& damage);
inline void throw_damage(const Error& damage) { throw damage; }

using SharedSweeps = std::shared_ptr<const std::vector<Sweep>>;

// One file of results, in any format, read a benchmark at a time.
class Reader {
public:
  virtual ~Reader() = default;
  virtual std::vector<std::string> benchmarks() = 0;
  virtual std::vector<Sweep> read(const std::string& benchmark) = 0;
  // The same for those who only look, so that a reader that keeps its results need not copy them.
  virtual SharedSweeps view(const std::string& benchmark);
};

// What names the benchmarks in a folder of NVBench's files: their executables, as when each file is read
// alone, or the files, so that two folders pair them by name.
enum class FolderNaming { by_executable, by_file };

// These open and close the file, which drops any locks that this process holds on it. So a process must not
// call them on a database that it has open.
bool is_database(const fs::path& path);
// Tells the format by the contents. A folder stands for the NVBench JSON in it. Throws Error.
std::shared_ptr<Reader> open_reader(const fs::path& path, const OnDamage& on_damage = report_damage);

// Several files as one.
class Results : public Reader {
public:
  // A file that cannot be opened is reported and left out, unless none is left.
  explicit Results(const std::vector<std::string>& files, FolderNaming naming = FolderNaming::by_executable);

  // Sorted.
  std::vector<std::string> benchmarks() override { return benchmarks_; }
  std::vector<Sweep> read(const std::string& benchmark) override;

private:
  std::vector<std::shared_ptr<Reader>> readers_;
  std::vector<std::string> benchmarks_;
};

}  // namespace tunedb
