#pragma once

#include "model/sweep.hpp"
#include "util/file_lock.hpp"

namespace tunedb {

// A physical device that a benchmark can see.
struct Card {
  int index = 0;  // The number that --devices knows it by.
  Device device;
  std::string alone;  // The CUDA_VISIBLE_DEVICES that leaves only this card; empty if that is so already.
  // Whether it is in exclusive-process mode without MPS, so that a second process cannot open it.
  bool admits_one_process = false;
};

// This machine's processor, named as the harness names it.
Card processor_card();
// The cards and MIG slices that the CUDA driver shows, in its order. There are none without that driver.
std::vector<Card> cuda_cards();
// Those of them that `wanted` picks. A number that names none is left for choose_cards to refuse.
std::vector<Card> wanted_cuda_cards(const std::string& wanted);
// The GPUs of a program that cannot list them itself. Where the CUDA driver shows none, CUDA_VISIBLE_DEVICES
// or the numbers in `wanted` are taken on trust.
std::vector<Card> visible_cards(const std::string& wanted);

// The cards that `wanted` ("0,1", "all", or empty for the first) picks from those a benchmark lists, each
// with its identity filled in, and grouped by model.
std::vector<std::vector<Card>> choose_cards(const std::vector<Card>& listed, const std::string& wanted);

// The right to measure on a card, among all processes of this machine.
class CardLock {
public:
  explicit CardLock(const Device& device);

  // Of two processes that keep trying, each gets every other turn.
  bool try_lock();
  // Says so if it has to wait. Throws Interrupted.
  void lock();
  void unlock() { card_.unlock(); }
  // Gives up the place in the queue that a failed try_lock took.
  void stop_waiting() { queue_.unlock(); }

private:
  FileLock card_;
  FileLock queue_;
};

}  // namespace tunedb
