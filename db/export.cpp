#include "db/export.hpp"

#include <sqlite3.h>

#include <algorithm>

#include "db/connection.hpp"
#include "db/sample_codec.hpp"
#include "db/stored_dependencies.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr const char* fixed_tables = R"(
  CREATE TABLE subbenches (algorithm TEXT NOT NULL, bench TEXT NOT NULL, UNIQUE(algorithm, bench));
  CREATE TABLE axes (algorithm TEXT NOT NULL, subbench TEXT NOT NULL, cccl TEXT NOT NULL, axis_values TEXT NOT NULL,
                     UNIQUE(algorithm, subbench, cccl));
  CREATE TABLE builds (ctk TEXT NOT NULL, cccl TEXT NOT NULL, bench TEXT NOT NULL, code TEXT NOT NULL, elapsed REAL);
  CREATE TABLE runs (ctk TEXT NOT NULL, cccl TEXT NOT NULL, bench TEXT NOT NULL, code TEXT NOT NULL, elapsed REAL);
  INSERT INTO main.axes SELECT * FROM ours.axes;
  INSERT INTO main.builds SELECT * FROM ours.builds;
  INSERT INTO main.runs SELECT * FROM ours.runs;
)";

constexpr size_t samples_column = 7;

size_t copy_view(Connection& out, const std::string& name) {
  auto rows = out.prepare("SELECT * FROM ours." + quote_name(name));
  const auto column_count = static_cast<size_t>(rows.getColumnCount());
  std::string axes;
  std::string typed_axes;
  std::string slots = "?";
  for (size_t i = 1; i < column_count; ++i) {
    slots += ", ?";
    if (i <= samples_column) continue;
    axes += ", " + quote_name(rows.getColumnName(static_cast<int>(i)));
    typed_axes += ", " + quote_name(rows.getColumnName(static_cast<int>(i))) + " TEXT";
  }
  out.db.exec(
      fmt::format("CREATE TABLE main.{} (ctk TEXT NOT NULL, cccl TEXT NOT NULL, gpu TEXT NOT NULL, variant "
                  "TEXT NOT NULL, "
                  "elapsed REAL, center REAL, bw REAL, samples BLOB{}, UNIQUE(ctk, cccl, gpu, variant{}))",
                  quote_name(name), typed_axes, axes));
  auto insert =
      out.prepare(fmt::format("INSERT OR IGNORE INTO main.{} VALUES ({})", quote_name(name), slots));
  size_t count = 0;
  while (rows.executeStep()) {
    throw_if_interrupted();
    insert.reset();
    for (int i = 0; i < rows.getColumnCount(); ++i) {
      if (i == samples_column) {
        Samples samples = unpack({text_at(rows, i), {}});
        std::ranges::sort(samples.times);
        bind_one(insert, i + 1, Blob{pack(samples).times});
      } else if (rows.getColumn(i).isText()) {
        bind_one(insert, i + 1, text_at(rows, i));
      } else {
        bind_one(insert, i + 1, real_at(rows, i));
      }
    }
    count += static_cast<size_t>(insert.exec());
  }
  return count;
}

size_t copy_views(const fs::path& store, const fs::path& output) {
  Connection out(output, Connection::Mode::write);
  try {
    // Both files were made just now, by us.
    for (const int feature : {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_TRUSTED_SCHEMA}) {
      sqlite3_db_config(out.db.getHandle(), feature, 1, nullptr);
    }
    // A view is sorted before it yields its first row, so SQLite itself has to notice Ctrl-C.
    sqlite3_progress_handler(
        out.db.getHandle(), 10'000, [](void*) { return static_cast<int>(is_interrupted()); }, nullptr);
    out.db.exec("ATTACH " + quote_text(fs::absolute(store).string()) + " AS ours; BEGIN");
    out.db.exec(fixed_tables);
    out.db.exec("INSERT INTO main.subbenches SELECT * FROM ours.subbenches");
    size_t count = 0;
    for (auto views = out.prepare("SELECT name FROM ours.cccl_view"); views.executeStep();) {
      count += copy_view(out, text_at(views, 0));
    }
    out.db.exec("COMMIT");
    return count;
  } catch (const SQLite::Exception& cause) {
    throw_if_interrupted();
    throw out.explain(cause);
  }
}

}  // namespace

size_t export_tunedb_database(const std::vector<std::string>& files, const ImportOptions& options,
                              const fs::path& output) {
  StagedFile staged(output);
  ImportCounts counts;
  {
    Store store(staged.path());
    counts = import_files(store, files, options);
  }
  if (counts.trials == 0)
    throw Error("there are no results to export; check -R, -b, -a, --revision and --device");
  staged.commit();
  return counts.measurements;
}

// The views already say what CCCL's layout can hold, so the results go through a database of ours.
size_t export_cccl_database(const std::vector<std::string>& files, const ImportOptions& options,
                            const fs::path& output) {
  StagedFile staged(output);
  const TemporaryDirectory scratch(fs::absolute(output).parent_path());
  size_t measurements = 0;
  {
    Store store(scratch / "all.db");
    measurements = import_files(store, files, options).measurements;
  }
  const size_t rows = copy_views(scratch / "all.db", staged.path());
  if (rows == 0)
    throw Error("there is no measurement with samples to export; check -R, -b, -a, --revision and --device");
  if (rows < measurements) {
    log::warn(
        "left out {} that CCCL's layout cannot hold: repeats, and those without samples or with other axes",
        count_of(measurements - rows, "measurement"));
  }
  staged.commit();
  return rows;
}

void write_snapshot(Store& store, const std::vector<std::string>& benchmarks, const fs::path& path) {
  Store copy(path);
  copy.transaction([&] {
    for (const std::string& benchmark : benchmarks) {
      for (Sweep& sweep : store.read(benchmark)) {
        const Dependencies dependencies = read_dependencies(store, sweep.id);
        sweep.id = 0;
        copy.save(sweep);
        add_dependencies(copy, sweep.id, dependencies);
        for (Trial& trial : sweep.trials) {
          std::vector<PackedSamples> none(trial.measurements.size());
          const RunRecord* const run = trial.run == 0 ? nullptr : &sweep.runs.at(trial.run);
          copy.add(sweep, {std::move(trial), {.origin = sweep.file}, std::move(none), "", run});
        }
      }
    }
  });
}

}  // namespace tunedb
