#include "util/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/ostream_sink.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <ostream>
#include <set>
#include <thread>

#include "util/terminal.hpp"
#include "util/text.hpp"

namespace tunedb::log {
namespace {

constexpr size_t most_in_transcript = 8;

// The stream that messages go to, and what it shows just now.
struct Console {
  std::ostream& stream;
  bool terminal;
  spdlog::logger logger;
  std::set<std::string> given;
  std::string status;
  size_t errors = 0;
  // In a pipe, the status is printed as a line whenever nothing else has been for a while.
  std::string status_for_pipe;
  std::chrono::steady_clock::time_point last_line = std::chrono::steady_clock::now();

  void draw(const std::string& text) const { stream << "\r\033[K" << text << std::flush; }
};

std::mutex mutex;
std::unique_ptr<Console> console;

std::jthread repeater;

void repeat_status_in_pipe(const std::stop_token& stop) {
  constexpr std::chrono::seconds silence(30);
  std::condition_variable_any timer;
  std::unique_lock lock(mutex);
  while (!timer.wait_for(lock, stop, silence / 10, [&] { return stop.stop_requested(); })) {
    if (console->status_for_pipe.empty() || std::chrono::steady_clock::now() < console->last_line + silence)
      continue;
    console->logger.log(spdlog::level::info, spdlog::string_view_t(console->status_for_pipe));
    console->last_line = std::chrono::steady_clock::now();
  }
}

std::string prefix(Level level, bool coloured) {
  if (level == Level::note) return "";
  if (level == Level::warning) return coloured ? "\033[1;33mwarning:\033[0m " : "warning: ";
  return coloured ? "\033[1;31merror:\033[0m " : "error: ";
}

}  // namespace

Destination::Destination(std::ostream& stream, bool terminal) {
  const std::scoped_lock lock(mutex);
  auto sink = std::make_shared<spdlog::sinks::ostream_sink_st>(stream, true);
  console = std::make_unique<Console>(Console{stream, terminal, spdlog::logger("tunedb", sink)});
  console->logger.set_pattern("%v");
}

Destination::~Destination() {
  status_line("");
  repeater = {};
  const std::scoped_lock lock(mutex);
  console.reset();
}

Transcript::Transcript() { current() = this; }
Transcript::~Transcript() { current() = nullptr; }

Transcript*& Transcript::current() {
  static thread_local Transcript* of_thread = nullptr;
  return of_thread;
}

void write(Level level, const std::string& message) {
  const std::scoped_lock lock(mutex);
  if (level != Level::note && Transcript::current() != nullptr) {
    std::vector<std::string>& kept = Transcript::current()->messages;
    if (kept.size() < most_in_transcript && !contains(kept, message)) kept.push_back(message);
  }
  if (console && level == Level::error) ++console->errors;
  // A service warns for as long as it lives.
  if (console && console->given.size() > 10'000) console->given.clear();
  if (!console || (level != Level::note && !console->given.insert(message).second)) return;
  if (!console->status.empty()) console->draw("");
  const std::string line = prefix(level, console->terminal) + one_line(message, 2000);
  console->logger.log(spdlog::level::info, spdlog::string_view_t(line));
  console->last_line = std::chrono::steady_clock::now();
  console->status_for_pipe.clear();
  if (!console->status.empty()) console->draw(console->status);
}

size_t error_count() {
  const std::scoped_lock lock(mutex);
  return console ? console->errors : 0;
}

bool has_status_line() {
  const std::scoped_lock lock(mutex);
  return console && console->terminal;
}

void status_line(const std::string& text) {
  const std::scoped_lock lock(mutex);
  if (console && !console->terminal) {
    console->status_for_pipe = one_line(text);
    if (!text.empty() && !repeater.joinable()) repeater = std::jthread(repeat_status_in_pipe);
  }
  if (!console || !console->terminal || (text.empty() && console->status.empty())) return;
  console->status = one_line(text, std::max<size_t>(terminal_at(STDERR_FILENO).columns, 8) - 4);
  console->draw(console->status);
}

}  // namespace tunedb::log
