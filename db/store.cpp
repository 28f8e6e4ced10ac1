#include "db/store.hpp"

#include <algorithm>

#include "db/axis_json.hpp"
#include "db/held_trials.hpp"
#include "db/store_parts.hpp"
#include "db/stored_profiles.hpp"
#include "util/hash.hpp"
#include "util/text.hpp"

namespace tunedb {

std::string digest_of(const Sweep& sweep, const Trial& trial) {
  std::vector<std::string> results;
  results.reserve(trial.measurements.size() + 1);
  for (const Measurement& measurement : trial.measurements) {
    // Medians on a coarse timer can repeat, so without a run time the mean tells two processes apart.
    results.push_back(fmt::format("{} {} {}", sweep.state_key(measurement.state), measurement.center,
                                  known(trial.run_time) ? 0 : measurement.mean));
  }
  if (results.empty()) results.push_back(fmt::format("{} {}", name_of(trial.outcome), trial.build_time));
  std::ranges::sort(results);
  return digest(identity_of(sweep, trial) + '\n' + join(results, "\n"));
}

// The store's connection, with the objects that read and write through it.
struct Store::Parts {
  std::shared_ptr<Connection> connection;
  std::shared_ptr<Reader> reader = read_store(connection, throw_damage);
  std::shared_ptr<const Source> source = store_source(connection);
  SweepWriter sweeps{*connection};
  RunWriter runs{*connection};
  std::optional<RunRecord> current_run;
  SQLite::Statement trial = connection->prepare(
      "INSERT INTO trial (sweep, variant, workload, outcome, message, finished, build_time, run_time, "
      "verifies, digest, brief, batch, base_spread, pairing_error, run, judged_by, margin, checked, "
      "check_note) VALUES (?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0), nullif(?, ''), "
      "?, nullif(?, ''), nullif(?, ''))");
  SQLite::Statement notes = connection->prepare(
      "INSERT INTO trial_notes (trial, build_log, run_log, command, origin) VALUES (?, ?, ?, ?, ?)");
  SQLite::Statement samples = connection->prepare("INSERT INTO samples (times, clocks) VALUES (?, ?)");
  SQLite::Statement measurement = connection->prepare(
      "INSERT INTO measurement (trial, state, samples, count, center, mean, noise, item_rate, "
      "bytes_per_second, bandwidth, base_time, verdict) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  SQLite::Statement metric = connection->prepare(
      "INSERT INTO metric (trial, state, name, value, least, greatest) VALUES (?, ?, ?, ?, ?, ?)");
  SQLite::Statement skip =
      connection->prepare("INSERT OR IGNORE INTO skip (trial, state, reason) VALUES (?, ?, ?)");
  bool in_transaction = false;

  int64_t insert(SQLite::Statement& statement) const {
    statement.exec();
    return connection->db.getLastInsertRowid();
  }

  // 0 if the result names no run, and this invocation was not described.
  int64_t number_of_run(const RunRecord* named, const Sweep& sweep) {
    if (named == nullptr && !current_run) return 0;
    return runs.number_of(named != nullptr ? *named : *current_run, sweep.device.driver);
  }

  void insert_results(const Sweep& sweep, TrialRecord& record) {
    const int64_t id = record.trial.locator;
    for (size_t i = 0; i < record.trial.measurements.size(); ++i) {
      Measurement& m = record.trial.measurements[i];
      const PackedSamples& packed = record.samples.at(i);
      std::optional<int64_t> samples_id;
      if (!packed.times.empty()) samples_id = insert(with(samples, Blob{packed.times}, Blob{packed.clocks}));
      m.locator = samples_id.value_or(Measurement::no_samples);
      const int64_t state = sweeps.state_id(sweep, m.state);
      const auto verdict = m.verdict ? std::optional<std::string>(name_of(*m.verdict)) : std::nullopt;
      with(measurement, id, state, samples_id, int64_t{m.count}, m.center, m.mean, m.noise, m.item_rate,
           m.bytes_per_second, m.bandwidth, m.base_time, verdict)
          .exec();
      if (!m.metrics) continue;
      for (const auto& [name, value] : *m.metrics) {
        const bool varied = m.ranges && m.ranges->contains(name);
        const MetricRange range = varied ? m.ranges->at(name) : MetricRange{unknown, unknown};
        with(metric, id, state, name, value, range.least, range.greatest).exec();
      }
    }
    for (const Skip& skipped : record.trial.skips)
      with(skip, id, sweeps.state_id(sweep, skipped.state), skipped.reason).exec();
  }

  void run(const char* begin, const std::function<void()>& work) {
    if (in_transaction) return work();
    const auto roll_back = [&] {
      in_transaction = false;
      connection->db.tryExec("ROLLBACK");
      sweeps.forget();
    };
    try {
      connection->db.exec(begin);
      in_transaction = true;
      work();
      connection->db.exec("COMMIT");
      in_transaction = false;
    } catch (const SQLite::Exception& cause) {
      roll_back();
      throw connection->explain(cause);
    } catch (...) {
      roll_back();
      throw;
    }
  }
};

Store::Store(const fs::path& path) {
  if (fs::exists(path) && !read_head(path, 1).empty() && !is_database(path)) {
    throw Error("{} is not a database; move it away, or name another file with --db", path.string());
  }
  const auto connection = std::make_shared<Connection>(path, Connection::Mode::write);
  try {
    prepare_for_writing(*connection);
    parts_ = std::unique_ptr<Parts>(new Parts{connection});
  } catch (const SQLite::Exception& cause) {
    throw connection->explain(cause);
  }
}

Store::~Store() { leave_wal_mode(*parts_->connection); }

std::vector<std::string> Store::benchmarks() { return parts_->reader->benchmarks(); }

std::vector<Sweep> Store::read(const std::string& benchmark) {
  std::vector<Sweep> sweeps;
  parts_->run("BEGIN", [&] { sweeps = parts_->reader->read(benchmark); });
  return sweeps;
}

std::shared_ptr<const Source> Store::source() const { return parts_->source; }

Connection& Store::connection() { return *parts_->connection; }

void Store::describe_run(RunRecord run) { parts_->current_run = std::move(run); }

Commit Store::commit_of_run() const { return parts_->current_run ? parts_->current_run->commit : Commit{}; }

void Store::update_note(const RunRecord& run) {
  transaction([&] { parts_->runs.update_note(run); });
}

void Store::transaction(const std::function<void()>& work) { parts_->run("BEGIN IMMEDIATE", work); }

void Store::save(Sweep& sweep) {
  transaction([&] { parts_->sweeps.save(sweep); });
}

Trial Store::add(const Sweep& sweep, TrialRecord record) {
  Parts& to = *parts_;
  Trial& trial = record.trial;
  const TrialNotes& notes = record.notes;
  if (record.digest.empty()) record.digest = digest_of(sweep, trial);
  transaction([&] {
    trial.run = to.number_of_run(record.run, sweep);
    trial.locator =
        to.insert(with(to.trial, sweep.id, trial.variant, point_json(sweep.workloads[trial.workload]),
                       std::string(name_of(trial.outcome)), trial.message, trial.finished, trial.build_time,
                       trial.run_time, int64_t{trial.verifies}, record.digest, int64_t{trial.is_brief},
                       int64_t{trial.batch}, trial.base_spread, trial.pairing_error, trial.run,
                       trial.judged_by, trial.margin, trial.checked, trial.check_note));
    with(to.notes, trial.locator, notes.build_log, notes.run_log, notes.command, notes.origin).exec();
    to.insert_results(sweep, record);
  });
  return std::move(trial);
}

void Store::extend(const Sweep& sweep, TrialRecord record) {
  transaction([&] {
    parts_->insert_results(sweep, record);
    auto rename =
        connection().prepare("UPDATE trial SET digest = coalesce(nullif(?, ''), digest) WHERE id = ?");
    with(rename, record.digest, record.trial.locator).exec();
    connection().db.exec(fmt::format("UPDATE sweep SET edits = edits + 1 WHERE id = {}", sweep.id));
  });
}

void Store::add(const Sweep& sweep, const Profile& profile, const RunRecord* run) {
  transaction([&] { insert_profile(connection(), sweep, profile, parts_->number_of_run(run, sweep)); });
}

void Store::retract(const Trial& failure) {
  transaction([&] {
    parts_->connection->db.exec(fmt::format(
        "DELETE FROM trial_notes WHERE trial = {0}; DELETE FROM trial WHERE id = {0}", failure.locator));
  });
}

}  // namespace tunedb
