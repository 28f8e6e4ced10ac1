#include "driver/targets/triton/triton_program.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "util/interrupt.hpp"
#include "util/process.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

void send_to_program(const nlohmann::json& message) {
  const std::string line = message.dump() + '\n';
  send(STDIN_FILENO, line.data(), line.size(), MSG_NOSIGNAL);
}

}  // namespace

TritonProgram::TritonProgram() : process_(getppid()) {
  const auto kernel = nlohmann::json::parse(read_line(INFINITY).value_or(""));
  name = kernel["name"];
  source = kernel["source"];
  grid = kernel["grid"];
  model = kernel["model"];
  version = kernel["version"];
  if (!kernel["card"].is_null()) card = kernel["card"].get<int>();
  configs = rows_from(kernel["configs"]);
  listed = kernel["listed"];
  allowed = kernel["allowed"].get<std::vector<size_t>>();
  axes = rows_from(kernel["axes"]).front();
}

std::optional<std::string> TritonProgram::read_line(double timeout) {
  // The waits are counted, and not timed, so that a pause by Ctrl-Z is no hang.
  constexpr int wait_ms = 100;
  for (size_t waits = 0; !contains(unread_, "\n");) {
    throw_if_interrupted();
    if (static_cast<double>(waits) * wait_ms > 1000 * timeout) return std::nullopt;
    pollfd watched{STDIN_FILENO, POLLIN, 0};
    if (poll(&watched, 1, wait_ms) <= 0) {
      ++waits;
      continue;
    }
    std::array<char, 16384> piece;
    const ssize_t got = read(STDIN_FILENO, piece.data(), piece.size());
    if (got <= 0) throw MachineError("the program ended while {} was tuned; the same command goes on", name);
    unread_.append(piece.data(), static_cast<size_t>(got));
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

nlohmann::json TritonProgram::ask(const nlohmann::json& request, size_t config, double timeout) {
  send_to_program(request);
  const std::optional<std::string> line = read_line(timeout);
  if (!line) throw ProgramLost{config, fmt::format("no end after {:.1f} s", timeout), true};
  // Python's fault handler writes to the same socket.
  if (!line->starts_with('{')) throw ProgramLost{config, one_line(*line)};
  auto answer = nlohmann::json::parse(*line);
  if (answer.contains("fault")) throw ProgramLost{config, one_line(answer["fault"].get<std::string>())};
  if (answer.contains("error")) throw TurnFailure(one_line(answer["error"].get<std::string>(), 400));
  return answer;
}

std::vector<std::string> TritonProgram::compile(const std::vector<size_t>& numbers, unsigned jobs) {
  nlohmann::json answer;
  try {
    answer = ask({{"compile", numbers}, {"jobs", jobs}}, 0, INFINITY);
  } catch (const ProgramLost& lost) {
    if (numbers.size() == 1) throw ProgramLost{numbers.front(), "its compiler crashed: " + lost.cause};
    throw MachineError(
        "Triton's compiler crashed for {}: {}; with -j 1, the config that causes it is recorded", name,
        lost.cause);
  }
  std::vector<std::string> errors;
  for (const auto& error : answer["errors"])
    errors.push_back(error.is_null() ? "" : one_line(error.get<std::string>(), 400));
  return errors;
}

Turn TritonProgram::take_turn(size_t config, bool is_base, size_t samples, bool checks_again,
                              const OutputRules& rules, double timeout) {
  return turn_from(ask({{"turn", config},
                        {"is_base", is_base},
                        {"samples", samples},
                        {"checks_again", checks_again},
                        {"tolerance", tolerance_json(rules)}},
                       config, timeout),
                   rules);
}

bool TritonProgram::agree(const std::vector<size_t>& numbers, const OutputRules& rules) {
  return ask({{"vote", numbers}, {"tolerance", tolerance_json(rules)}}, numbers.front(),
             INFINITY)["is_outvoted"];
}

void TritonProgram::finish(std::optional<size_t> winner) {
  send_to_program({{"winner", winner ? nlohmann::json(*winner) : nlohmann::json()}});
}

void TritonProgram::kill() const {
  if (getppid() == process_) ::kill(process_, SIGKILL);
}

}  // namespace tunedb
