#include "driver/inputs/environment.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "util/files.hpp"

namespace tunedb {
namespace {

// A variable that this list lacks costs a spot check when it changes, and no result. The card is recorded
// apart, so CUDA_VISIBLE_DEVICES is here too.
bool differs_between_sessions(const std::string& name) {
  constexpr std::array patterns = {"_",        "PWD",      "OLDPWD",        "SHLVL",
                                   "HOSTNAME", "TMPDIR",   "TERM*",         "COLUMNS",
                                   "LINES",    "*COLOR*",  "DISPLAY",       "WINDOW*",
                                   "TMUX*",    "STY",      "SSH_*",         "DBUS_*",
                                   "VSCODE_*", "TUNEDB_*", "XDG_SESSION_*", "SLURM*",
                                   "SRUN_*",   "PBS_*",    "LSB_*",         "CUDA_VISIBLE_DEVICES"};
  return std::ranges::any_of(patterns,
                             [&](const char* pattern) { return fnmatch(pattern, name.c_str(), 0) == 0; });
}

}  // namespace

std::string lasting_environment() {
  std::set<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting(*entry);
    names.emplace(setting.substr(0, setting.find('=')));
  }
  return lasting_environment(names);
}

std::string lasting_environment(const std::set<std::string>& names) {
  std::string lines;
  for (const std::string& name : names) {
    const std::string value = environment(name.c_str());
    if (!value.empty() && !differs_between_sessions(name))
      lines.append(name).append("=").append(value) += '\n';
  }
  return lines;
}

std::set<std::string> variables_named_in(std::string_view line) {
  const auto is_in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::set<std::string> names;
  for (size_t at = line.find('$'); at != std::string_view::npos; at = line.find('$', at + 1)) {
    const std::string_view rest = line.substr(at + (line.substr(at).starts_with("${") ? 2 : 1));
    names.emplace(rest.begin(), std::ranges::find_if_not(rest, is_in_name));
  }
  return names;
}

std::set<std::string> compiler_variables() {
  return {"NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS", "NVCC_CCBIN",
          "PTXAS_FLAGS",       "CUDAFE_FLAGS",       "CPATH",
          "C_INCLUDE_PATH",    "CPLUS_INCLUDE_PATH", "LIBRARY_PATH",
          "COMPILER_PATH",     "GCC_EXEC_PREFIX",    "CCC_OVERRIDE_OPTIONS"};
}

}  // namespace tunedb
