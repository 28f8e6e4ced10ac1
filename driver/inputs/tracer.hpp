#pragma once

#include <string>
#include <string_view>

#include "util/files.hpp"

// The process that watches which files a benchmark's processes use. It is tunedb's own executable, so that a
// GPU node needs nothing installed. `Trace` starts it, and reads its log.
namespace tunedb {

// The first argument that makes tunedb a tracer. It is followed by the log's path, and then by `run` and a
// command, or by `attach` and the id of a process.
inline constexpr std::string_view tracer_flag = "--be-tracer";

// `arguments` are those after the flag, ending with a null. With `run`, the tracer ends as the command does,
// which runs untraced where the machine forbids tracing. With `attach`, it goes on until it is killed, and
// the process then runs on untouched.
[[noreturn]] void run_tracer(char** arguments);

// The first character of a record in the log. After it come '.' if the process named the file by a relative
// path and '!' if not, an update's version, the absolute path, and a NUL.
enum class FileUse : char {
  none = 't',      // This record has no path, and says that tracing works.
  read = 'r',      // The file was opened for reading, or executed.
  listed = 'l',    // The folder was opened.
  examined = 's',  // The path was only looked up, and need not exist.
  written = 'w',
  appended = 'a',
  updated = 'u',      // The file was opened for writing as it was. Its version tells whether it then changed.
  overwritten = 'o',  // The same, by a process that does not read it and would also have created it.
};

// Text without a slash that changes when a file's contents do.
std::string version_of_file(const fs::path& file);

}  // namespace tunedb
