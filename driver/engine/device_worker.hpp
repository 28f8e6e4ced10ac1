#pragma once

#include "driver/engine/job.hpp"

namespace tunedb {

// A card at work. It runs one request at a time under the machine-wide lock, and keeps the failures that may
// yet turn out to be its own rather than the variants'.
class DeviceWorker {
public:
  // A failure that is stored, but that no success on the same card has followed yet.
  struct Suspect {
    JobPointer job;
    const Trial* trial;
  };

  DeviceWorker(EventLoop& events, const Card& used_card, size_t card_index)
      : index(card_index), card(used_card), events_(events), lock_(card.device), capacity_(card) {}

  bool is_free() const { return !is_busy_ && !is_retired_; }
  bool is_busy() const { return is_busy_; }
  bool is_retired() const { return is_retired_; }
  // Whether its last claim found the card in use by another process.
  bool is_blocked() const { return is_blocked_; }
  bool serves(const WorkloadQueue& queue) const { return !is_retired_ && !queue.base_failed[index]; }

  // Takes the card's lock, which `run` and `give_turns` need and give back.
  bool claim();
  void wait_for_claim() { lock_.lock(); }
  void stop_claiming();
  void run(Runner& runner, RunRequest request, std::function<void(RunReport)> on_done);
  void give_turns(const std::shared_ptr<TurnPlan>& plan, std::function<void()> on_done);

  const std::vector<Suspect>& suspects() const { return suspects_; }
  void suspect(Suspect failure) { suspects_.push_back(std::move(failure)); }
  // After several failures in a row, base must show whether the card still works.
  bool needs_health_check() const;
  // The card works, so its recent failures are the variants' own.
  void confirm_failures();
  // The card does no more work. Returns the failures that are to be taken back.
  std::vector<Suspect> retire();

  const size_t index;  // Its place among the cards in use.
  const Card& card;
  bool has_lost_turn_of_base = false;  // Whether base's last turn here failed.

private:
  void release();

  EventLoop& events_;
  CardLock lock_;
  CardCapacity capacity_;
  std::map<std::string, double> best_speedups_;  // The highest that has been seen in each state.
  std::vector<Suspect> suspects_;
  bool is_busy_ = false;
  bool is_blocked_ = false;
  bool is_retired_ = false;
};

}  // namespace tunedb
