#pragma once

#include <nlohmann/json_fwd.hpp>

#include "driver/targets/python/python_messages.hpp"

namespace tunedb {

// Says that a config has crashed, hung or broken the program's CUDA context, so nothing more can be measured.
struct ProgramLost {
  size_t config;
  std::string cause;
  bool has_timed_out = false;
};

// The user's program, which has started this process and waits in the launch of a kernel that it has not
// tuned yet. python/worker/tunedb_triton.py is its side. The requests throw Error if it has gone.
class TritonProgram {
public:
  // Reads the kernel's description from standard input.
  TritonProgram();

  std::string name;
  std::string source;       // A digest.
  std::string grid;         // The code of the function that gives its grid, if there is one.
  std::string model;        // The GPU's name, as PyTorch gives it.
  std::string version;      // Triton's.
  std::optional<int> card;  // There is none under Triton's interpreter.
  ListedRows configs;
  size_t listed = 0;            // The configs after so many are further combinations, of --widen.
  std::vector<size_t> allowed;  // Those that the kernel's pruning leaves at this key.
  NamedValues axes;

  // Returns the error of each config, which is empty if it compiles.
  std::vector<std::string> compile(const std::vector<size_t>& numbers, unsigned jobs);
  // Throws TurnFailure or ProgramLost.
  Turn take_turn(size_t config, bool is_base, size_t samples, bool checks_again, const OutputRules& rules,
                 double timeout);
  // Whether these configs all give the same output.
  bool agree(const std::vector<size_t>& numbers, const OutputRules& rules);
  // The program goes on with this config. Without one, Triton tunes the kernel itself.
  static void finish(std::optional<size_t> winner);
  // Ends a program that hangs.
  void kill() const;

private:
  // Returns none after the time-out.
  std::optional<std::string> read_line(double timeout);
  nlohmann::json ask(const nlohmann::json& request, size_t config, double timeout);

  pid_t process_;
  std::string unread_;
};

}  // namespace tunedb
