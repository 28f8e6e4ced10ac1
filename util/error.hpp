#pragma once

#include <fmt/core.h>

#include <optional>
#include <stdexcept>
#include <utility>

namespace tunedb {

// Something that the user can mend. The message is one line: the cause, then the remedy.
// Any other exception is a fault of ours.
class Error : public std::runtime_error {
public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// The mistake is on the command line, which has its own exit code.
class UsageError : public Error {
public:
  using Error::Error;
};

// The machine cannot go on, so there is no use in trying the next benchmark.
class MachineError : public Error {
public:
  using Error::Error;
};

// Returns the message of the Error that `work` throws, unless that would spoil all other work too.
template <class Work>
std::optional<std::string> failure_of(const Work& work) {
  try {
    work();
  } catch (const UsageError&) {
    throw;
  } catch (const MachineError&) {
    throw;
  } catch (const Error& error) {
    return error.what();
  }
  return std::nullopt;
}

// Unwinds the stack after SIGINT, SIGTERM or SIGHUP.
class Interrupted : public std::exception {};

}  // namespace tunedb
