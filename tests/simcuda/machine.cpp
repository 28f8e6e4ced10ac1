#include "machine.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>

namespace simcuda {
namespace {

constexpr std::size_t context_bytes = std::size_t{500} << 20;
constexpr int most_contexts = 64;

[[noreturn]] void give_up(const std::string& cause) {
  std::fprintf(stderr, "simcuda: %s\n", cause.c_str());
  _exit(1);
}

std::vector<std::string> entries_of(const std::string& list) {
  std::vector<std::string> entries;
  std::istringstream stream(list);
  for (std::string entry; std::getline(stream, entry, ',');) entries.push_back(entry);
  return entries;
}

Card card_from(const std::string& entry, int bus_place) {
  const std::string model = entry.substr(0, entry.find('/'));
  if (model != "H100" && model != "A100") give_up("SIMCUDA_CARDS knows H100 and A100, not " + model);
  const bool is_h100 = model == "H100";
  Card card{"NVIDIA " + model + " (simulated)",
            is_h100 ? 9 : 8,
            is_h100 ? 132 : 108,
            std::size_t{80} << 30,
            bus_place,
            model != entry};
  if (card.is_slice) {
    const std::string size = entry.substr(model.size() + 1);
    card.name += " MIG " + size;
    card.sm_count = (is_h100 ? 16 : 14) * std::stoi(size);
    card.memory_bytes = std::stoul(size.substr(size.find('.') + 1)) << 30;
  }
  if (const std::int64_t mebibytes = setting("SIMCUDA_MEMORY_MIB"))
    card.memory_bytes = static_cast<std::size_t>(mebibytes) << 20;
  return card;
}

// As nvidia-smi -L prints it: "GPU-01000000-0000-0000-0000-000000000000" for the first on the bus.
std::string uuid_text(const Card& card) {
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), "%s-%02x000000-0000-0000-0000-000000000000",
                card.is_slice ? "MIG" : "GPU", card.uuid().front());
  return text.data();
}

std::vector<Card> find_visible_cards() {
  std::vector<Card> all;
  for (const std::string& entry :
       entries_of(std::getenv("SIMCUDA_CARDS") ? text_setting("SIMCUDA_CARDS") : "H100"))
    all.push_back(card_from(entry, static_cast<int>(all.size())));
  if (text_setting("CUDA_DEVICE_ORDER") != "PCI_BUS_ID")
    std::ranges::stable_sort(all, std::greater(), &Card::major);
  std::vector<Card> visible = std::getenv("CUDA_VISIBLE_DEVICES") ? std::vector<Card>() : all;
  for (const std::string& entry : entries_of(text_setting("CUDA_VISIBLE_DEVICES"))) {
    const auto named = std::ranges::find_if(all, [&](const Card& card) {
      return entry == std::to_string(&card - all.data()) ||
             (entry.size() > 4 && uuid_text(card).starts_with(entry));
    });
    if (named == all.end()) break;
    visible.push_back(*named);
  }
  // A process that could see a slice sees the first, and nothing else.
  const auto slice = std::ranges::find_if(visible, &Card::is_slice);
  return slice == visible.end() ? visible : std::vector{*slice};
}

struct flock lock_of(int place) {
  struct flock lock{};
  lock.l_type = F_WRLCK, lock.l_start = place, lock.l_len = 1;
  return lock;
}

off_t offset_of(int place) { return place * static_cast<off_t>(sizeof(std::size_t)); }

}  // namespace

std::string text_setting(const char* name) {
  const char* text = std::getenv(name);
  return text ? text : "";
}

std::int64_t setting(const char* name) { return std::atoll(text_setting(name).c_str()); }

// One write for each line, so that processes can share the file.
void log_line(const std::string& text) {
  static const char* const path = std::getenv("SIMCUDA_LOG");
  if (!path || !*path) return;
  static const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  const std::string line = std::to_string(getpid()) + ' ' + text + '\n';
  if (write(file, line.data(), line.size()) < 0) give_up(std::string("cannot write ") + path);
}

std::array<unsigned char, 16> Card::uuid(bool of_whole_card) const {
  return {static_cast<unsigned char>(is_slice && of_whole_card ? 0xff : bus_place + 1)};
}

// Never destroyed: programs call CUDA from their static destructors.
const std::vector<Card>& visible_cards() {
  static const auto* const cards = new std::vector(find_visible_cards());
  return *cards;
}

// A card is a file. A context locks one place in it, and writes there how much memory it holds. The system
// drops the lock when the process ends, however it ends.
Context::Refusal Context::open(const Card& card) {
  if (card_ != nullptr) return Refusal::none;
  const std::string mode = text_setting("SIMCUDA_MODE");
  const int places = mode == "prohibited"                             ? 0
                     : mode == "exclusive" && !setting("SIMCUDA_MPS") ? 1
                                                                      : most_contexts;
  place_ = 0;
  if (const std::string folder = text_setting("SIMCUDA_STATE"); !folder.empty()) {
    const std::string path = folder + "/simcuda-card-" + std::to_string(card.bus_place);
    file_ = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file_ < 0) give_up("cannot open " + path);
    for (; place_ < places; ++place_) {
      if (struct flock lock = lock_of(place_); fcntl(file_, F_SETLK, &lock) == 0) break;
    }
  }
  card_ = &card;
  const Refusal refusal = place_ == places         ? Refusal::unavailable
                          : reserve(context_bytes) ? Refusal::none
                                                   : Refusal::out_of_memory;
  log_line((refusal == Refusal::none ? "context " : "refused ") + std::to_string(card.bus_place));
  if (refusal != Refusal::none) close();
  return refusal;
}

void Context::close() {
  if (file_ >= 0) ::close(file_);
  *this = {};
}

// The claim is published first, so that two processes cannot both get the last bytes.
bool Context::reserve(std::size_t bytes) {
  if (bytes > card_->memory_bytes) return false;
  publish(held_bytes_ + bytes);
  if (free_bytes() > 0) return true;
  release(bytes);
  log_line("full " + std::to_string(card_->bus_place));
  return false;
}

std::size_t Context::free_bytes() const {
  std::size_t used = held_bytes_;
  for (int place = 0; file_ >= 0 && place < most_contexts; ++place) {
    std::size_t bytes = 0;
    if (pread(file_, &bytes, sizeof bytes, offset_of(place)) <= 0) break;
    if (is_locked_by_another(place)) used += bytes;
  }
  return card_->memory_bytes - std::min(used, card_->memory_bytes);
}

bool Context::is_locked_by_another(int place) const {
  struct flock lock = lock_of(place);
  return fcntl(file_, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

void Context::publish(std::size_t bytes) {
  held_bytes_ = bytes;
  if (file_ >= 0 && pwrite(file_, &bytes, sizeof bytes, offset_of(place_)) < 0)
    give_up("cannot write in SIMCUDA_STATE");
}

}  // namespace simcuda
