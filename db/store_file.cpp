#include "db/store_parts.hpp"

#include <SQLiteCpp/Backup.h>
#include <sqlite3.h>

#include "schema/migrations.hpp"
#include "util/machine.hpp"
#include "util/process.hpp"

namespace tunedb {
namespace {

// Of two processes that change the journal mode at once, one is refused without waiting.
bool change_mode(Connection& connection, const char* pragmas) {
  for (const double end = monotonic_seconds() + 5; monotonic_seconds() < end; sqlite3_sleep(10)) {
    if (connection.db.tryExec(pragmas) != SQLITE_BUSY) return true;
  }
  return false;
}

void migrate(Connection& connection, int64_t version) {
  for (const Migration& migration : migrations().subspan(static_cast<size_t>(version))) {
    connection.db.exec(migration.sql);
    connection.db.exec(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, ++version));
  }
}

}  // namespace

std::shared_ptr<Connection> in_present_format(std::shared_ptr<Connection> connection) {
  const int64_t version = connection->pragma("user_version");
  if (version == std::ssize(migrations())) return connection;
  auto copy = std::make_shared<Connection>(connection->file, Connection::Mode::scratch);
  try {
    SQLite::Backup(copy->db, connection->db).executeStep();
    copy->db.exec("BEGIN");
    migrate(*copy, version);
    copy->db.exec("COMMIT");
  } catch (const SQLite::Exception& cause) {
    if ((cause.getErrorCode() & 0xff) != SQLITE_FULL) throw;
    throw Error(
        "{} is of format {}, and is read through a temporary copy, for which there is no room; free some, or "
        "name another folder in TMPDIR",
        connection->file, version);
  }
  return copy;
}

void prepare_for_writing(Connection& connection) {
  connection.db.exec("BEGIN IMMEDIATE");
  const Layout layout = connection.layout();
  if (layout != Layout::empty && layout != Layout::tunedb) {
    throw Error("{} is another program's database; name another file with --db", connection.file);
  }
  migrate(connection, layout == Layout::empty ? 0 : connection.pragma("user_version"));
  connection.db.exec("COMMIT");
  // WAL needs memory that all users of the file share, and a file may have come to the network in that mode.
  if (!is_on_network(connection.file)) {
    change_mode(connection, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
  } else if (!change_mode(connection, "PRAGMA journal_mode = DELETE")) {
    throw Error(
        "{} is in WAL mode, which is unsafe on a network; end the program that has it open, and try again",
        connection.file);
  }
}

void leave_wal_mode(Connection& connection) noexcept {
  sqlite3* const handle = connection.db.getHandle();
  for (sqlite3_stmt* open = nullptr; (open = sqlite3_next_stmt(handle, open)) != nullptr;)
    sqlite3_reset(open);
  sqlite3_busy_timeout(handle, 0);
  connection.db.tryExec("PRAGMA journal_mode = DELETE");
}

}  // namespace tunedb
