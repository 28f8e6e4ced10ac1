#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "backend.hpp"
#include "catalog.hpp"
#include "criterion.hpp"

// Turns the command line into what will run, so that every mistake is found before anything is measured.
namespace tunedb::bench {

// A flag that was given, with its value.
struct Option {
  std::string flag;  // the long spelling
  std::string value;
};

// One `-b`, with the options that follow it.
struct Selection {
  std::string benchmark;  // a name or an index
  std::vector<Option> options;
};

// A file that the results are to be written to.
struct JsonOutput {
  std::string path;  // or `stdout`
  bool with_sidecars = false;
};

// What the command line asks the executable to do.
enum class Action { run, help, list_benchmarks, list_devices };

// The executable's arguments after parsing.
struct CommandLine {
  Action action = Action::run;
  bool quiet = false;
  bool takes_turns = false;
  std::vector<JsonOutput> outputs;
  std::vector<Option> global_options;  // those before the first -b
  std::vector<Selection> selections;
};

// `arguments` starts with the program's name.
CommandLine parse_command_line(const std::vector<std::string>& arguments);

std::string help_text(std::string_view program);

// One sub-benchmark to run, with its devices and settings.
struct Job {
  Definition benchmark;  // with `-a` applied
  std::vector<Device> devices;
  Stopping stopping{};
  bool profiling = false;
  bool takes_turns = false;
};

std::vector<Job> plan(const Catalog& catalog, const CommandLine& line, const std::vector<Device>& devices);

}  // namespace tunedb::bench
