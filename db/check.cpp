#include "db/check.hpp"

#include <sqlite3.h>

#include <algorithm>

#include "db/connection.hpp"
#include "db/reader.hpp"
#include "model/level.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

void check_structure(const fs::path& path, const OnDamage& on_damage) {
  Connection connection(path, Connection::Mode::read);
  const auto check = [&] {
    for (auto rows = connection.prepare("PRAGMA integrity_check(20)"); rows.executeStep();) {
      if (bytes_at(rows, 0) != "ok") throw Error("{}", one_line(bytes_at(rows, 0)));
    }
    if (auto rows = connection.prepare("PRAGMA foreign_key_check"); rows.executeStep()) {
      throw Error("a row of {} refers to one of {} that is missing", bytes_at(rows, 0), bytes_at(rows, 2));
    }
  };
  connection.reading("its structure", check, on_damage);
}

size_t count_samples(const Sweep& sweep, const Measurement& measurement) {
  const Samples samples = sweep.samples(measurement);
  // CCCL's scripts, and formats 1 and 2, store the median.
  const auto is_stored = [&](double time) { return std::abs(time / measurement.center - 1) < 1e-4; };
  if (measurement.has_samples() && !is_stored(median(samples.times)) && !is_stored(level_of(samples.times))) {
    throw Error("{}: the samples in row {}, of {}, do not give the stored time; measure that state again",
                sweep.file, measurement.locator, sweep.describe_state(measurement.state));
  }
  return samples.times.size();
}

}  // namespace

CheckReport check_file(const fs::path& path) {
  CheckReport report;
  std::mutex mutex;
  const auto on_damage = [&](const Error& damage) {
    const std::scoped_lock lock(mutex);
    report.problems.emplace_back(damage.what());
  };
  try {
    if (is_database(path)) check_structure(path, on_damage);
    const auto reader = open_reader(path, on_damage);
    for (const std::string& benchmark : reader->benchmarks()) {
      for (const Sweep& sweep : reader->read(benchmark)) {
        std::vector<const Measurement*> all;
        for (const Trial& trial : sweep.trials) {
          for (const Measurement& measurement : trial.measurements) all.push_back(&measurement);
        }
        std::vector<size_t> counts(all.size());
        parallel_for(all.size(), [&](size_t i) {
          try {
            counts[i] = count_samples(sweep, *all[i]);
          } catch (const Error& damage) {
            on_damage(damage);
          }
        });
        report.measurements += all.size();
        for (const size_t count : counts) report.samples += count;
      }
    }
  } catch (const Error& damage) {
    on_damage(damage);
  }
  std::ranges::sort(report.problems);
  return report;
}

void check_upload(const fs::path& path) {
  if (!is_database(path)) throw Error("{} is not a database; send results with `tunedb push`", path.string());
  Connection connection(path, Connection::Mode::read);
  try {
    // A virtual table then fails to open, and a schema that misnames its tables fails to load.
    sqlite3_drop_modules(connection.db.getHandle(), nullptr);
    connection.db.exec("PRAGMA writable_schema = RESET");
    auto tables =
        connection.prepare("SELECT name FROM sqlite_master WHERE type NOT IN ('view', 'index', 'trigger')");
    while (tables.executeStep()) {
      auto columns = connection.prepare("PRAGMA table_xinfo(" + quote_name(bytes_at(tables, 0)) + ")");
      while (columns.executeStep()) {
        if (columns.getColumn("hidden").getInt() == 0) continue;
        throw Error("{} has a generated column in table {}; send results with `tunedb push`", path.string(),
                    one_line(bytes_at(tables, 0)));
      }
    }
  } catch (const SQLite::Exception& cause) {
    throw Error("{} is damaged, or more than plain tables ({}); send results with `tunedb push`",
                path.string(), one_line(cause.what()));
  }
}

}  // namespace tunedb
