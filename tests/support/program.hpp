#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "util/process.hpp"
#include "util/text.hpp"

// Running the real program, and reading what it prints.
namespace tunedb::test {

using Words = std::vector<std::string>;
Words operator+(Words first, const Words& second);

// A JSON row. Its values are text, "null" for null, and an axis is under "axes.NAME".
struct JsonRow : std::map<std::string, std::string> {
  // Fails the test, with the key's name, if the row lacks it.
  const std::string& at(const std::string& key) const;
  double number(const std::string& key) const { return parse_real(at(key)).value(); }
};

struct JsonRows : std::vector<JsonRow> {
  JsonRows where(const std::string& key, const std::string& value) const;
  // Requires that there is exactly one.
  JsonRow only() const;
  Words column(const std::string& key) const;
};

// Reads a JSON array of objects.
JsonRows parse_rows(const std::string& json);

struct Ran {
  int code;
  std::string out;
  std::string err;
};

fs::path program();
fs::path source_folder();
// With card locks of this test's own, so that tests can run side by side.
Command tunedb_command(const Words& arguments, const Words& environment = {});
Ran tunedb(const Words& arguments, const Words& environment = {});
// Requires success.
Ran succeed(const Words& arguments, const Words& environment = {});
// Adds --format json, and requires success.
JsonRows rows(const Words& arguments, const Words& environment = {});
// Checks for this exit code, and an error that holds each of `phrases`.
void check_refused(const Ran& ran, int code, const Words& phrases);

// Sends a signal to the program alone, once `is_time` says so.
Exit signalled(const Command& command, int signal, const std::function<bool()>& is_time);

// Runs another program, requires success, and returns its output.
std::string output_of(const Words& arguments, const fs::path& directory = {});
// Runs a statement with the sqlite3 shell.
JsonRows sql(const fs::path& database, const std::string& statement);

// The folder that TUNEDB_CONFORMANCE_DATA names, or an empty path. Tests that need it are skipped without it.
fs::path conformance_data();

}  // namespace tunedb::test

// A failed comparison shows the words.
template <>
struct doctest::StringMaker<tunedb::test::Words> {
  static String convert(const tunedb::test::Words& words) { return tunedb::join(words, ", ").c_str(); }
};

// The text is evaluated once, since it may come from a command.
#define CHECK_HAS(text, part)                                                     \
  [](std::string_view searched, std::string_view wanted) {                        \
    CHECK_MESSAGE(::tunedb::contains(searched, wanted), "'", std::string(wanted), \
                  "' is not in: ", std::string(searched));                        \
  }(text, part)
#define CONFORMANCE_CASE(name) TEST_CASE(name* doctest::skip(::tunedb::test::conformance_data().empty()))
