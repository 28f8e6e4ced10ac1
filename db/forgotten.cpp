#include "db/forgotten.hpp"

#include <algorithm>

#include "db/connection.hpp"
#include "db/held_trials.hpp"
#include "db/stored_profiles.hpp"
#include "util/hash.hpp"
#include "util/interrupt.hpp"

namespace tunedb {
namespace {

// The revision is part of it, so that a run that was stored under a wrong one can be imported under the
// right.
std::string digest_of_run(const Sweep& sweep, const RunRecord& run) {
  return digest(run.key + '\n' + sweep.revision);
}

}  // namespace

// The prepared statements on the table `forgotten`.
struct Forgotten::Statements {
  Connection& connection;
  SQLite::Statement insert = connection.prepare(
      "INSERT OR IGNORE INTO forgotten (identity, digest, state, center, mean) VALUES (?, ?, ?, ?, ?)");
  SQLite::Statement by_identity =
      connection.prepare("SELECT digest, state, center, mean FROM forgotten WHERE identity = ?");
  SQLite::Statement held = connection.prepare(
      "SELECT 1 FROM trial WHERE digest = ?1 UNION ALL SELECT 1 FROM profile WHERE digest = ?1");
};

Forgotten::Forgotten(Store& store) : sql_(new Statements{store.connection()}) {}
Forgotten::~Forgotten() = default;

void Forgotten::add_digest(const std::string& digest) {
  with(sql_->insert, digest, digest, std::string(), unknown, unknown).exec();
}

bool Forgotten::has_digest(const std::string& digest) {
  const bool is_found = with(sql_->by_identity, digest).executeStep();
  sql_->by_identity.reset();
  return is_found;
}

void Forgotten::remove(const Sweep& sweep, const Trial& trial) {
  SQLite::Database& db = sql_->connection.db;
  const std::string stored_digest =
      db.execAndGet(fmt::format("SELECT digest FROM trial WHERE id = {}", trial.locator)).getString();
  add_digest(stored_digest);
  const std::string identity = digest(identity_of(sweep, trial));
  if (is_known_by_identity(trial))
    with(sql_->insert, identity, stored_digest, std::string(), unknown, unknown).exec();
  for (const Measurement& m : trial.measurements)
    with(sql_->insert, identity, stored_digest, sweep.state_key(m.state), m.center, m.mean).exec();
  db.exec(fmt::format(R"(
      DELETE FROM samples WHERE id IN (SELECT samples FROM measurement WHERE trial = {0});
      DELETE FROM metric WHERE trial = {0};
      DELETE FROM measurement WHERE trial = {0};
      DELETE FROM skip WHERE trial = {0};
      DELETE FROM trial_notes WHERE trial = {0};
      DELETE FROM trial WHERE id = {0})",
                      trial.locator));
}

void Forgotten::remove(const Sweep& sweep, const Profile& profile) {
  const std::string of_profile = digest_of(sweep, profile);
  add_digest(of_profile);
  delete_profile(sql_->connection, of_profile);
}

void Forgotten::add(const Sweep& sweep, const RunRecord& run) { add_digest(digest_of_run(sweep, run)); }

void Forgotten::remove_runs_without_results() {
  sql_->connection.db.exec(
      "DELETE FROM run WHERE id NOT IN "
      "(SELECT run FROM trial WHERE run IS NOT NULL UNION SELECT run FROM profile WHERE run IS NOT NULL)");
}

bool Forgotten::has_run(const Sweep& sweep, int64_t run) {
  return sweep.runs.contains(run) && has_digest(digest_of_run(sweep, sweep.runs.at(run)));
}

bool Forgotten::has(const Sweep& sweep, const Trial& trial, const std::string& digest) {
  using enum TrialLikeness::Match;
  if (has_digest(digest) || has_run(sweep, trial.run)) return true;
  SQLite::Statement& rows = with(sql_->by_identity, tunedb::digest(identity_of(sweep, trial)));
  if (!rows.executeStep()) return false;
  if (is_known_by_identity(trial)) {
    rows.reset();
    return true;
  }
  const TrialLikeness likeness(sweep, trial);
  // For each forgotten trial that shares a state with this one, whether all that they share is the same.
  std::map<std::string, bool> agrees;
  do {
    const auto match = likeness.compare(text_at(rows, 1), real_at(rows, 2), real_at(rows, 3));
    if (match != not_shared) agrees.try_emplace(text_at(rows, 0), true).first->second &= match == same;
  } while (rows.executeStep());
  return std::ranges::any_of(agrees, [](const auto& entry) { return entry.second; });
}

bool Forgotten::has(const Sweep& sweep, const Profile& profile) {
  return has_digest(digest_of(sweep, profile)) || has_run(sweep, profile.run);
}

size_t Forgotten::adopt(const fs::path& file, const OnDamage& on_damage) {
  if (!is_database(file)) return 0;
  Connection other(file, Connection::Mode::read);
  // Reading and writing take turns, so that a failure of either is blamed on the right file.
  std::optional<SQLite::Statement> rows;
  const auto next_row = [&] {
    bool has_row = false;
    const auto step = [&] {
      if (!rows && other.layout() == Layout::tunedb && other.has_table("forgotten"))
        rows.emplace(other.db, "SELECT identity, digest, state, center, mean FROM forgotten");
      has_row = rows && rows->executeStep();
    };
    other.reading("what it has forgotten", step, on_damage);
    return has_row;
  };
  size_t kept = 0;
  while (next_row()) {
    throw_if_interrupted();
    const std::string of_trial = text_at(*rows, 1);
    if (with(sql_->held, of_trial).executeStep()) {
      kept += bytes_at(*rows, 0) == of_trial ? 1 : 0;
    } else {
      with(sql_->insert, text_at(*rows, 0), of_trial, text_at(*rows, 2), real_at(*rows, 3), real_at(*rows, 4))
          .exec();
    }
    sql_->held.reset();
  }
  return kept;
}

}  // namespace tunedb
