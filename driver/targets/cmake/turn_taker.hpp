#pragma once

#include "driver/targets/nvbench/executable.hpp"

namespace tunedb {

// A process of the harness that works only when it is given a turn. bench_variants/harness/turns.hpp
// describes the lines that are exchanged.
class TurnTaker {
public:
  enum class Phase {
    before_state,
    in_state,
    before_results,
    ended,
  };

  // Starts the process, and waits until it asks for its first turn. `timeout` limits all its turns together.
  TurnTaker(ProcessPool& pool, Command command, double timeout);
  TurnTaker(const TurnTaker&) = delete;
  TurnTaker& operator=(const TurnTaker&) = delete;

  Phase phase() const { return phase_; }
  // The name of the state that it is about to set up, or is in.
  const std::string& state() const { return state_; }
  // How many states it has set up before the present one.
  size_t state_number() const { return states_begun_ - 1; }
  int core() const { return core_; }
  bool has_enough_samples() const { return has_enough_; }
  double resident_bytes() const;
  // The times of its latest turn. A harness that tells only their median gives that.
  const std::vector<float>& last_samples() const { return last_samples_; }
  // The time-out begins anew.
  void renew_timeout() { seconds_ = 0; }

  // Each of these returns when the process waits again, or has ended. They throw Interrupted.
  void set_up();
  // Returns the median of the turn's samples; unknown if the state failed.
  double take_turn(size_t samples, int core);
  void leave_state();

  // Lets it write its results, and does not wait, so that all processes can do that at once.
  void write_results();
  // The exit's seconds are those of its own turns.
  const Exit& wait_for_end();
  // Ends the process, even if it is stopped, and does not wait.
  void kill_now() const;

private:
  void send(const std::string& answer);
  void exchange(const std::string& answer);
  void receive();
  void understand(std::string_view line);

  ProcessPool& pool_;
  Descriptor channel_;
  pid_t pid_ = 0;
  double timeout_;
  double seconds_ = 0;
  std::optional<Exit> exit_;
  Phase phase_ = Phase::before_state;
  std::string state_;
  size_t states_begun_ = 0;
  int core_ = -1;
  double last_turn_ = unknown;
  std::vector<float> last_samples_;
  bool has_enough_ = false;
  bool has_threads_ = false;
};

}  // namespace tunedb
