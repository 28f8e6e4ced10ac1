#pragma once

#include <iosfwd>

#include "query/command.hpp"
#include "report/query.hpp"

namespace tunedb::query {

// The flags that Context reads, for commands to include.
Flags place_flags();      // -C, --db
Flags selection_flags();  // -R, -b, -a
Flags format_flags();     // --format
Flag where_flag();
Flags reading_flags();  // the first three, and --revision, --device, --toolkit
// --device, --toolkit, and the flag for the revision under the names that the command gives it.
Flags origin_flags(const std::string& revision_names);
// The revision may be any of git's names for a commit.
Origin origin_of(const Context& context, const std::string& revision_flag);

// A command's arguments, with the files and the output that they name.
class Context {
public:
  Context(Arguments given, std::ostream& stream) : arguments(std::move(given)), out(stream) {}

  // As with make and git, paths are relative to -C.
  fs::path path(const fs::path& given) const;
  fs::path directory() const;
  fs::path database() const;
  // The operands, or else the database.
  std::vector<std::string> files() const;
  // A path to write to. Throws Error if that would replace a database, unless --force says so, or what is
  // read.
  fs::path new_file(const fs::path& given) const;
  Selection selection() const;

  // Reads files, and takes the ranges that they lack from a build directory beside them. It lives as long as
  // this.
  Reader& open(const std::vector<std::string>& paths);
  Query query();
  // With only the variants that are declared now and that --where allows. Each case has its stored goal, as
  // --objective and --require change it.
  Query query_of_allowed();
  // The same, but of each file's latest revision, unless --revision is given.
  Query query_of_latest();
  // In the chosen format. It is finished after the command.
  Output& output();
  void finish_output();

  const Arguments arguments;
  std::ostream& out;
  std::string command_line;  // The whole invocation, as a shell would take it.
  Terminal terminal;         // What `out` is shown on.
  // If set, it is what every command reads, whatever the files.
  Reader* fixed_results = nullptr;

private:
  std::vector<std::unique_ptr<Reader>> readers_;
  std::unique_ptr<Output> output_;
};

}  // namespace tunedb::query
