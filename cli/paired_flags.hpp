#pragma once

#include "cli/measuring.hpp"
#include "driver/commits/revision_folder.hpp"
#include "driver/paired/paired_state.hpp"
#include "query/verdict_flags.hpp"
#include "util/process.hpp"

// What the commands that let two programs take turns have in common.
namespace tunedb::cli {

inline Flag time_limit_of_turns_flag() {
  return {"--time-limit", "TIME", "For the whole command (default: 30 s of turns for each state)"};
}

inline Flag setup_flag() {
  return {"--setup", "COMMAND",
          "Prepares a new worktree, from its top folder (default: CMake, with the settings of -C)"};
}

// The flags of the measuring commands, without those that only matter where results are stored.
inline Flags flags_of_unstored_turns() {
  Flags flags = measuring_flags();
  std::erase_if(flags, [](const Flag& flag) { return flag.key() == "--db"; });
  return flags;
}

inline RevisionSettings revision_settings(const Context& context) {
  return {context.directory(), context.arguments.text("--file"), context.arguments.text("--setup")};
}

// The time limit starts to run now.
inline PairedRules paired_rules(const Arguments& arguments) {
  PairedRules rules{.verdict = verdict_rules(arguments), .run_timeout = arguments.seconds("--run-timeout")};
  if (const auto limit = arguments.seconds("--time-limit")) {
    rules.deadline = monotonic_seconds() + *limit;
    rules.seconds_for_a_state = INFINITY;
  }
  return rules;
}

}  // namespace tunedb::cli
