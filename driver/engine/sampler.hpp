#pragma once

#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "model/sweep.hpp"
#include "util/error.hpp"

namespace tunedb {

// What a program measured in one turn.
struct Turn {
  std::vector<float> times;  // In seconds. There is at least one, unless the state is skipped.
  MetricValues metrics;
  std::optional<std::string> skip_reason;  // The program says that the state does not apply to it.
  Measurement summary;  // The rates that the program states, with the mean time that they are of.
  std::set<std::string, std::less<>> maximized;  // The metrics of which it says that higher is better.
  std::optional<bool> has_enough;  // A program with its own stopping criterion says whether that is met.
  // As in a Trial: whether its output has been checked, and how or why not.
  std::string checked;
  std::string check_note;

  void add_metrics(const Metrics& values);
  // Adds a later turn of the same program in the same state.
  void append(const Turn& later);
};

// Says that a program crashed, hung or gave a wrong result in its turn. The message is the cause alone.
class TurnFailure : public Error {
public:
  explicit TurnFailure(const std::string& cause, std::string printed = "", bool is_timeout = false)
      : Error("{}", cause), log(std::make_shared<std::string>(std::move(printed))), timed_out(is_timeout) {}

  static TurnFailure of_wrong_output(const std::string& cause);
  // A failed trial has one only if its output disagreed with base's.
  std::string check_note() const { return is_wrong_output ? "its output disagrees with base's" : ""; }

  std::shared_ptr<const std::string> log;
  bool timed_out;
  bool is_wrong_output = false;
};

// Base or one variant, which works only when the loop gives it a turn. It holds no process until it is first
// set up, and none after it has been destroyed. Its calls throw TurnFailure or Interrupted.
class Sampler {
public:
  virtual ~Sampler() = default;
  // Whether every turn is a whole process. Otherwise one process stays set up from turn to turn.
  virtual bool starts_a_process_for_each_turn() const = 0;
  // Compiles, allocates and checks what a state needs. Several samplers do this at once, each on a thread.
  virtual void set_up(const State& state) = 0;
  // Takes about this many samples; a program that decides for itself may take more or fewer. With a `core`
  // other than -1, a program with one thread is kept on that core.
  virtual Turn take_turn(size_t samples, int core) = 0;
  // Follows the last turn in a state. A program that reports its metrics only then returns them, without
  // times.
  virtual Turn leave_state() { return {}; }
  // The memory that it holds between its turns.
  virtual double resident_bytes() const { return 0; }
  // What its last turn ran, for the record.
  virtual std::string command() const { return ""; }
};

}  // namespace tunedb
