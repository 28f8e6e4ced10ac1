// The simulated machine behind the runtime and the driver: its cards, and what processes share on them.
//
//   SIMCUDA_CARDS       the cards in the order of the bus, such as "A100,H100,H100/1g.10gb"; by default one
//   H100.
//                       After a slash comes the size of a MIG slice
//   SIMCUDA_MODE        their compute mode: "exclusive" or "prohibited"
//   SIMCUDA_MPS         1 to share them through MPS
//   SIMCUDA_MEMORY_MIB  their memory, in place of the model's. Each context takes 500 MiB of it
//   SIMCUDA_STATE       a folder through which processes share the cards; without it, each is alone
//
// CUDA_VISIBLE_DEVICES and CUDA_DEVICE_ORDER work as in CUDA.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace simcuda {

// The value of an environment variable; empty or 0 if it is not set.
std::string text_setting(const char* name);
std::int64_t setting(const char* name);

// Adds "PID TEXT" to the file that SIMCUDA_LOG names.
void log_line(const std::string& text);

// A whole card or a MIG slice.
struct Card {
  std::string name;
  int major = 0;
  int sm_count = 0;
  std::size_t memory_bytes = 0;
  int bus_place = 0;
  bool is_slice = false;

  // All slices count as cut from one card.
  std::array<unsigned char, 16> uuid(bool of_whole_card = false) const;
};

// The cards that this process sees, in CUDA's order.
const std::vector<Card>& visible_cards();

// What this process holds on a card, until it ends. A stopped process keeps it.
class Context {
public:
  // Why a context could not be opened.
  enum class Refusal { none, unavailable, out_of_memory };

  // It does nothing if the context is open.
  Refusal open(const Card& card);
  // False if the card has too little left.
  bool reserve(std::size_t bytes);
  void release(std::size_t bytes) { publish(held_bytes_ - bytes); }
  std::size_t free_bytes() const;

private:
  bool is_locked_by_another(int place) const;
  void publish(std::size_t bytes);
  void close();

  const Card* card_ = nullptr;
  int file_ = -1;
  int place_ = 0;
  std::size_t held_bytes_ = 0;
};

}  // namespace simcuda
