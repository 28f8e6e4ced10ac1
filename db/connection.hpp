#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <sqlite3.h>

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/samples.hpp"
#include "util/error.hpp"
#include "util/files.hpp"

// What the files of this folder share of SQLite. No other folder includes it.
namespace tunedb {

// Whose tables a SQLite file holds.
enum class Layout { empty, tunedb, cccl, foreign };

// An open SQLite file. It turns SQLite's errors into messages with a remedy.
class Connection {
public:
  // A scratch database begins empty, and leaves no file behind. Its path only names it in messages.
  enum class Mode { read, write, scratch };

  // Reading creates and changes nothing, runs nothing that the file defines, and sees one moment of it.
  Connection(const fs::path& path, Mode mode);

  // Throws Error if a later release wrote the file.
  Layout layout();
  bool has_table(const std::string& name);
  int64_t pragma(const std::string& name);
  SQLite::Statement prepare(const std::string& sql) { return {db, sql}; }
  // Names the file, the place, the cause and a remedy. A full or failing disk is thrown, as a MachineError.
  Error explain(const SQLite::Exception& cause, std::string_view place = "") const;
  // Runs `work`, and passes on what stops it as damage at that place.
  void reading(std::string_view place, const std::function<void()>& work,
               const std::function<void(const Error&)>& on_damage);

  // The strings in the row that is found for `id`, or empty ones. Several threads may call this
  // and `reading`.
  template <class Record, size_t Columns>
  Record fetch(const std::string& sql, int64_t id) {
    std::array<std::string, Columns> values;
    fetch_into(values, sql, id);
    return std::apply([](auto&... value) { return Record{std::move(value)...}; }, values);
  }

  const std::string file;
  const bool is_frozen;  // SQLite then notices no change of the file
  SQLite::Database db;

private:
  void fetch_into(std::span<std::string> values, const std::string& sql, int64_t id);

  std::mutex in_use_;
  std::map<std::string, SQLite::Statement> lookups_;
};

// Where SQLite keeps its "-wal" or "-journal": not beside a link, but beside the file.
fs::path beside_database(const fs::path& path, const char* ending);
// The bytes that a database should have, by its own account.
int64_t size_in_header(const fs::path& path);
std::string quote_name(std::string_view name);
std::string quote_text(std::string_view text);

// Text or a blob, valid until the next step.
inline std::string_view bytes_at(const SQLite::Statement& row, int index) {
  const SQLite::Column column = row.getColumn(index);
  const void* const data = column.getBlob();
  return {static_cast<const char*>(data), static_cast<size_t>(column.getBytes())};
}
inline std::string text_at(const SQLite::Statement& row, int index) {
  return std::string(bytes_at(row, index));
}
inline int64_t integer_at(const SQLite::Statement& row, int index) { return row.getColumn(index).getInt64(); }
inline double real_at(const SQLite::Statement& row, int index) {
  const SQLite::Column column = row.getColumn(index);
  const double value = column.getDouble();
  return (value == 0 && column.isNull()) || !known(value) ? unknown : value;
}

// Bound as NULL when empty.
struct Blob {
  std::string_view bytes;
};

inline void bind_one(SQLite::Statement& s, int index, int64_t value) { s.bind(index, value); }
// SQLite stores NaN, which is `unknown`, as NULL.
inline void bind_one(SQLite::Statement& s, int index, double value) { s.bind(index, value); }
inline void bind_one(SQLite::Statement& s, int index, const std::string& value) { s.bind(index, value); }
inline void bind_one(SQLite::Statement& s, int index, Blob blob) {
  s.bind(index, blob.bytes.empty() ? nullptr : static_cast<const void*>(blob.bytes.data()),
         static_cast<int>(blob.bytes.size()));
}
template <class Value>
void bind_one(SQLite::Statement& s, int index, const std::optional<Value>& value) {
  value ? bind_one(s, index, *value) : s.bind(index);
}

// Readies a statement to run again with these parameters.
template <class... Values>
SQLite::Statement& with(SQLite::Statement& statement, const Values&... values) {
  statement.tryReset();
  [[maybe_unused]] int index = 0;
  (bind_one(statement, ++index, values), ...);
  return statement;
}

// A query that is read in bulk. SQLite::Statement would spend as long on handing out each column as SQLite
// does on finding it. Failures are thrown as that class throws them.
class Rows {
public:
  Rows(Connection& connection, const std::string& sql) {
    sqlite3_stmt* prepared = nullptr;
    const int code = sqlite3_prepare_v2(connection.db.getHandle(), sql.c_str(), -1, &prepared, nullptr);
    statement_.reset(prepared);
    if (code != SQLITE_OK) throw SQLite::Exception(connection.db.getHandle(), code);
  }

  // Begins again, with this as its one parameter.
  Rows& of(int64_t id) {
    sqlite3_reset(statement_.get());
    sqlite3_bind_int64(statement_.get(), 1, id);
    return *this;
  }

  bool next() {
    const int code = sqlite3_step(statement_.get());
    if (code != SQLITE_ROW && code != SQLITE_DONE)
      throw SQLite::Exception(sqlite3_db_handle(statement_.get()), code);
    return code == SQLITE_ROW;
  }

  // Valid until the next row.
  std::string_view bytes(int index) const {
    sqlite3_value* const cell = value(index);
    const void* const data = sqlite3_value_blob(cell);
    return {static_cast<const char*>(data), static_cast<size_t>(sqlite3_value_bytes(cell))};
  }
  std::string text(int index) const { return std::string(bytes(index)); }
  int64_t integer(int index) const { return sqlite3_value_int64(value(index)); }
  double real(int index) const {
    sqlite3_value* const cell = value(index);
    const double number = sqlite3_value_double(cell);
    return (number == 0 && sqlite3_value_type(cell) == SQLITE_NULL) || !known(number) ? unknown : number;
  }
  // Unlike `real`, this keeps an infinity.
  double any_real(int index) const {
    sqlite3_value* const cell = value(index);
    return sqlite3_value_type(cell) == SQLITE_NULL ? unknown : sqlite3_value_double(cell);
  }

private:
  // Connections have no mutex of SQLite's, so its unprotected values are as good as protected ones.
  sqlite3_value* value(int index) const { return sqlite3_column_value(statement_.get(), index); }

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, sqlite3_finalize};
};

}  // namespace tunedb
