#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tunedb {

// The git commit that results were measured at, with all that a history needs away from the repository.
struct Commit {
  static constexpr std::string_view edits_mark = "-dirty";

  std::string hash;        // Empty if the commit is not known.
  bool has_edits = false;  // The checkout had uncommitted changes, so the results are not the commit's.
  double date = 0;         // When it was committed, in seconds since 1970; 0 if that is not known.
  std::string subject;
  // How many commits it descends from, itself included, which puts it after all of them; 0 if not known.
  int64_t depth = 0;

  // Whether this is a known commit without uncommitted changes.
  bool is_exact() const { return !hash.empty() && !has_edits; }
  // Whether it is exactly the commit of this hash. Either hash may be shortened to 7 digits.
  bool is(std::string_view other_hash) const;
  // The hash, followed by "-dirty" if there were uncommitted changes, as `git describe` has it.
  std::string name() const;
  // The same with 10 digits.
  std::string short_name() const;
};

// One invocation of tunedb that stored something. Text that is not known is empty.
struct RunRecord {
  std::string key;     // Identifies the run in every file; its number is only that of one database.
  double started = 0;  // In seconds since 1970.
  std::string command;
  std::string host;
  Commit commit;  // That of the benchmark's sources.
  std::string driver;
  std::string arguments;  // What the user passed on to the benchmark.
  std::string note;
  double noted = 0;  // When the note was last set, so that the later of two wins; 0 if it never was.
};

}  // namespace tunedb
