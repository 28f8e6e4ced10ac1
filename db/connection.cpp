#include "db/connection.hpp"

#include <sqlite3.h>
#include <unistd.h>

#include "schema/migrations.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/machine.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr int most_value_bytes = 256 << 20;

Error explain_for(const std::string& file, const SQLite::Exception& cause, std::string_view place) {
  const auto remedy = [&]() -> std::string_view {
    if (cause.getExtendedErrorCode() == SQLITE_READONLY_ROLLBACK)
      return "a write is under way or was cut off; `tunedb check`, run by one who may write it, waits and "
             "recovers it";
    switch (cause.getErrorCode() & 0xff) {
      case SQLITE_BUSY:
      case SQLITE_LOCKED:
        return "end the program that holds it, and try again";
      case SQLITE_FULL:
      case SQLITE_IOERR:
        return "free some space or check the disk; what was stored is kept";
      case SQLITE_READONLY:
      case SQLITE_PERM:
      case SQLITE_CANTOPEN:
        return "check the permissions of its folder, of it and of any -wal and -shm beside it, or name "
               "another file with --db";
      default:
        return "restore it from a copy, or save what is intact with `tunedb import --skip-damaged`";
    }
  };
  return Error("{}{}{}: {}; {}", file, place.empty() ? "" : ", ", place, cause.what(), remedy());
}

bool is_in_wal_mode(const fs::path& path) {
  const std::string head = read_head(path, 20);
  return head.size() == 20 && head[18] == 2;
}

// A copy of a file in WAL mode cannot be opened in a read-only folder, except as one that nobody writes.
bool is_frozen_copy(const fs::path& path) {
  return is_in_wal_mode(path) && !fs::exists(beside_database(path, "-wal")) &&
         access(fs::canonical(path).parent_path().c_str(), W_OK) != 0;
}

// Where locks do not reach across machines, SQLite takes a live writer's journal for a dead one's, and rolls
// it back. So this waits until the journal goes, or until neither it nor the database has changed for a
// minute.
bool has_dead_writer(const fs::path& path) {
  const fs::path journal = beside_database(path, "-journal");
  fs::file_time_type seen;
  // Another machine's clock may be ahead, so the waits are counted too.
  for (int waits = 0, still = 0;; ++waits) {
    std::error_code gone;
    const auto changed = std::max(fs::last_write_time(path), fs::last_write_time(journal, gone));
    if (gone) return false;
    still = std::exchange(seen, changed) == changed ? still + 1 : 0;
    if (still > 600 || fs::file_time_type::clock::now() - changed > std::chrono::minutes(1)) return true;
    if (waits == 30)
      log::note("waiting for the write to {} to end, or to lie still for a minute", path.string());
    throw_if_interrupted();
    sqlite3_sleep(100);
  }
}

SQLite::Database open_database(const fs::path& path, Connection::Mode mode, bool is_frozen) {
  // Counting its memory would cost SQLite a lock for each allocation.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  std::string uri = "file://";
  for (const char c : fs::absolute(path).string()) {
    uri += contains("%?#", {&c, 1}) ? fmt::format("%{:02x}", c) : std::string(1, c);
  }
  if (is_frozen) uri += "?immutable=1";
  // Where it may, a reader too opens for writing: only then can it recover an interrupted transaction.
  int flags = SQLITE_OPEN_READWRITE;
  if (mode == Connection::Mode::scratch) uri.clear();
  if (mode != Connection::Mode::read) {
    flags |= SQLITE_OPEN_CREATE;
  } else if (is_on_network(path) && !is_in_wal_mode(path) && !has_dead_writer(path)) {
    flags = SQLITE_OPEN_READONLY;
  }
  try {
    return {uri, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX};
  } catch (const SQLite::Exception& cause) {
    throw explain_for(path, cause, "");
  }
}

int wait_for_lock(void* connection, int attempts) {
  constexpr int milliseconds = 10;
  if (attempts * milliseconds == 3000) {
    log::note("waiting for another program to release {}", static_cast<Connection*>(connection)->file);
  }
  sqlite3_sleep(milliseconds);
  return static_cast<int>(attempts * milliseconds < 600'000 && !is_interrupted());
}

}  // namespace

Connection::Connection(const fs::path& path, Mode mode)
    : file(path),
      is_frozen(mode == Mode::read && is_frozen_copy(path)),
      db(open_database(path, mode, is_frozen)) {
  sqlite3* const handle = db.getHandle();
  sqlite3_busy_handler(handle, wait_for_lock, this);
  sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, most_value_bytes);
  for (const int feature : {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER,
                            SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_DQS_DML}) {
    sqlite3_db_config(handle, feature, 0, nullptr);
  }
  // writable_schema makes SQLite read what there is of a truncated file; query_only keeps it from writing.
  if (mode == Mode::read) db.exec("PRAGMA query_only = ON; PRAGMA writable_schema = ON; BEGIN");
}

Layout Connection::layout() {
  const int64_t owner = pragma("application_id");
  if (owner == application_id) {
    const int64_t version = pragma("user_version");
    if (version <= std::ssize(migrations())) return version > 0 ? Layout::tunedb : Layout::foreign;
    throw Error("{} has format version {}, and this tunedb knows only up to {}; use a newer tunedb", file,
                version, migrations().size());
  }
  if (owner == 0 && (has_table("builds") || has_table("subbenches"))) return Layout::cccl;
  return prepare("SELECT 1 FROM sqlite_master").executeStep() ? Layout::foreign : Layout::empty;
}

bool Connection::has_table(const std::string& name) {
  auto query = prepare("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?");
  return with(query, name).executeStep();
}

int64_t Connection::pragma(const std::string& name) { return db.execAndGet("PRAGMA " + name).getInt64(); }

Error Connection::explain(const SQLite::Exception& cause, std::string_view place) const {
  const int code = cause.getErrorCode() & 0xff;
  if (code == SQLITE_BUSY) throw_if_interrupted();
  if (code == SQLITE_FULL || (code == SQLITE_IOERR && place.empty()))
    throw MachineError("{}", explain_for(file, cause, place).what());
  return explain_for(file, cause, place);
}

void Connection::reading(std::string_view place, const std::function<void()>& work,
                         const std::function<void(const Error&)>& on_damage) {
  try {
    const std::scoped_lock lock(in_use_);
    work();
  } catch (const SQLite::Exception& cause) {
    on_damage(explain(cause, place));
  } catch (const Error& cause) {
    on_damage(explain(SQLite::Exception(cause.what(), SQLITE_CORRUPT), place));
  }
}

void Connection::fetch_into(std::span<std::string> values, const std::string& sql, int64_t id) {
  const std::scoped_lock lock(in_use_);
  try {
    SQLite::Statement& query = lookups_.try_emplace(sql, db, sql).first->second;
    if (with(query, id).executeStep()) {
      for (size_t i = 0; i < values.size(); ++i) values[i] = bytes_at(query, static_cast<int>(i));
    }
    query.reset();
  } catch (const SQLite::Exception& cause) {
    throw explain(cause, fmt::format("row {}", id));
  }
}

fs::path beside_database(const fs::path& path, const char* ending) {
  return fs::weakly_canonical(path).string() + ending;
}

int64_t size_in_header(const fs::path& path) {
  const std::string head = read_head(path, 32);
  const auto big_endian = [&](size_t first, size_t last) {
    int64_t value = 0;
    for (size_t i = first; i < std::min(last, head.size()); ++i)
      value = value << 8 | static_cast<uint8_t>(head[i]);
    return value;
  };
  const int64_t page_size = big_endian(16, 18);
  return (page_size == 1 ? 65536 : page_size) * big_endian(28, 32);
}

std::string quote_name(std::string_view name) { return '"' + replace_all(name, "\"", "\"\"") + '"'; }
std::string quote_text(std::string_view text) { return '\'' + replace_all(text, "'", "''") + '\''; }

}  // namespace tunedb
