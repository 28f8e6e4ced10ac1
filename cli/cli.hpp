#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "util/terminal.hpp"

namespace tunedb::cli {

// What the two streams are shown on.
struct Terminals {
  Terminal out;
  Terminal err;
};

// The whole program. `arguments` are those after its name.
int run(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err,
        Terminals terminals = {});

// Reads what follows a command's name. Throws UsageError.
Arguments parse(const CommandSpec& command, std::vector<std::string> words);

}  // namespace tunedb::cli
