#pragma once

#include <set>
#include <string>
#include <string_view>

// The environment's variables. Their values may be secrets, so only salted digests of these texts are stored.
namespace tunedb {

// A line NAME=value for each variable, in the order of their names. Those that only tell one login, terminal
// or batch job from another are left out.
std::string lasting_environment();
// The same for just these variables.
std::string lasting_environment(const std::set<std::string>& names);

// The variables that a shell line names, as $NAME or ${NAME}.
std::set<std::string> variables_named_in(std::string_view line);
// The variables that change what nvcc, gcc or clang make.
std::set<std::string> compiler_variables();

}  // namespace tunedb
