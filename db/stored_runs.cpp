#include "db/store_parts.hpp"

namespace tunedb {

int64_t RunWriter::number_of(const RunRecord& run, const std::string& driver) {
  if (!with(find_, run.key).executeStep()) {
    auto insert = connection_.prepare(
        "INSERT INTO run (key, started, command, host, git_commit, driver, arguments, note, noted, "
        "commit_date, commit_subject, commit_depth) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0), nullif(?, ''), nullif(?, 0))");
    with(insert, run.key, run.started, run.command, run.host, run.commit.name(),
         run.driver.empty() ? driver : run.driver, run.arguments, run.note, run.noted, run.commit.date,
         run.commit.subject, run.commit.depth)
        .exec();
    return connection_.db.getLastInsertRowid();
  }
  const int64_t number = integer_at(find_, 0);
  const bool lacks_driver = bytes_at(find_, 1).empty();
  find_.reset();
  // A base that does not build is stored before any device is known.
  if (lacks_driver && !driver.empty()) {
    auto update = connection_.prepare("UPDATE run SET driver = ? WHERE id = ?");
    with(update, driver, number).exec();
  }
  return number;
}

void RunWriter::update_note(const RunRecord& run) {
  if (with(set_note_, run.key, run.note, run.noted).exec() == 0) return;
  auto mark = connection_.prepare(R"(
      UPDATE sweep SET edits = edits + 1 WHERE id IN (
        SELECT sweep FROM (SELECT sweep, run FROM trial UNION ALL SELECT sweep, run FROM profile)
        WHERE run = (SELECT id FROM run WHERE key = ?)))");
  with(mark, run.key).exec();
}

RunRecord read_run(Connection& connection, int64_t number) {
  auto row = connection.prepare(
      "SELECT key, started, command, host, git_commit, driver, arguments, note, noted, commit_date, "
      "commit_subject, commit_depth FROM run WHERE id = ?");
  if (!with(row, number).executeStep()) throw Error("a result belongs to run {}, which is missing", number);
  std::string_view hash = bytes_at(row, 4);
  const bool has_edits = hash.ends_with(Commit::edits_mark);
  if (has_edits) hash.remove_suffix(Commit::edits_mark.size());
  return {.key = text_at(row, 0),
          .started = std::fmax(0, real_at(row, 1)),
          .command = text_at(row, 2),
          .host = text_at(row, 3),
          .commit = {std::string(hash), has_edits, std::fmax(0, real_at(row, 9)), text_at(row, 10),
                     integer_at(row, 11)},
          .driver = text_at(row, 5),
          .arguments = text_at(row, 6),
          .note = text_at(row, 7),
          .noted = std::fmax(0, real_at(row, 8))};
}

}  // namespace tunedb
