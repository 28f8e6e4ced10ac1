#include "driver/engine/cards.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "driver/engine/cuda_driver.hpp"
#include "util/error.hpp"
#include "util/hash.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// The card's entry in CUDA_VISIBLE_DEVICES: a number, or the start of a UUID.
std::string visible_entry(const Card& card) {
  const std::string visible = environment("CUDA_VISIBLE_DEVICES");
  const auto entries = split(visible, ',');
  const auto index = static_cast<size_t>(card.index);
  return !visible.empty() && index < entries.size() ? std::string(trim(entries[index]))
                                                    : std::to_string(index);
}

// Null for a card that the CUDA driver does not show.
const CudaGpu* cuda_gpu_of(const Card& card) {
  if (card.device.is_cpu) return nullptr;
  const std::vector<CudaGpu>& gpus = cuda_machine().gpus;
  const auto found = std::ranges::find(gpus, card.device.card, &CudaGpu::uuid);
  return found == gpus.end() ? nullptr : &*found;
}

// Settles the names that a card's results are stored under.
void identify(Card& card) {
  Device& device = card.device;
  if (device.is_cpu) device.card = host_name();
  if (device.card.empty()) {
    const std::string entry = visible_entry(card);
    device.card = parse_integer(entry) ? host_name() + ':' + entry : entry;
  }
  if (const std::string name = environment("CCCL_BENCH_GPU"); !name.empty()) device.name = name;
  const CudaGpu* const gpu = cuda_gpu_of(card);
  if (gpu == nullptr) return;
  if (gpu->admits_no_process) {
    throw MachineError(
        "device {} is in the compute mode PROHIBITED; choose another with --devices, or have its mode "
        "changed with `nvidia-smi -c DEFAULT`",
        card.index);
  }
  // Results are pooled by the device's name, so it must tell a slice's size, whoever chose it.
  if (!contains(device.name, gpu->slice)) device.name += ' ' + gpu->slice;
}

// The cards that `wanted` picks. Those of its numbers that name no card are added to `unknown_numbers`.
std::vector<Card> pick(const std::vector<Card>& listed, const std::string& wanted,
                       std::vector<std::string>& unknown_numbers) {
  if (wanted == "all" || listed.empty() || listed.front().device.is_cpu) return listed;
  if (wanted.empty()) return {listed.front()};
  std::vector<Card> picked;
  for (const std::string_view number : split(wanted, ',')) {
    const auto card = std::ranges::find(listed, parse_integer(trim(number)).value_or(-1), &Card::index);
    if (card == listed.end()) {
      unknown_numbers.emplace_back(number);
    } else if (!contains(picked, card->index, &Card::index)) {
      picked.push_back(*card);
    }
  }
  return picked;
}

// Not under TMPDIR, which a batch system sets for each job.
fs::path lock_file(const Device& device, const char* ending) {
  const std::string folder = environment("TUNEDB_LOCK_DIR");
  return fs::path(folder.empty() ? "/tmp" : folder) /
         ("tunedb-" + digest(device.card).substr(0, 16) + ending);
}

}  // namespace

Card processor_card() {
  std::string model = "CPU";
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; model == "CPU" && std::getline(cpuinfo, line);) {
    if (line.starts_with("model name")) model = trim(std::string_view(line).substr(line.find(':') + 1));
  }
  return {0,
          {.name = fmt::format("{} (CPU, {} cores)", model, sysconf(_SC_NPROCESSORS_ONLN)), .is_cpu = true}};
}

std::vector<Card> cuda_cards() {
  const CudaMachine& machine = cuda_machine();
  std::vector<Card> cards;
  cards.reserve(machine.gpus.size());
  for (const CudaGpu& gpu : machine.gpus) {
    Card card{.index = static_cast<int>(cards.size()),
              .device = {.name = replace_all(gpu.model, "NVIDIA ", ""),
                         .card = gpu.uuid,
                         .driver = machine.driver_version,
                         .architecture = gpu.architecture},
              .admits_one_process = gpu.admits_one_process};
    // Some libraries read only numbers in CUDA_VISIBLE_DEVICES. But a slice has no number, and the order of
    // mixed cards changes if the program sets CUDA_DEVICE_ORDER.
    const bool is_mixed =
        std::ranges::count(machine.gpus, gpu.model, &CudaGpu::model) != std::ssize(machine.gpus);
    card.alone = is_mixed || !gpu.slice.empty() ? gpu.uuid : visible_entry(card);
    cards.push_back(std::move(card));
  }
  return cards;
}

std::vector<Card> wanted_cuda_cards(const std::string& wanted) {
  std::vector<std::string> ignored;
  return pick(cuda_cards(), wanted, ignored);
}

std::vector<Card> visible_cards(const std::string& wanted) {
  if (!cuda_machine().gpus.empty()) return cuda_cards();
  const std::string visible = environment("CUDA_VISIBLE_DEVICES");
  if (std::getenv("CUDA_VISIBLE_DEVICES") != nullptr && (visible.empty() || visible.starts_with('-')))
    throw MachineError("CUDA_VISIBLE_DEVICES hides every GPU; unset it, or name a card in it");
  if (environment("CCCL_BENCH_GPU").empty()) {
    log::warn(
        "the CUDA driver shows no card ({}), so the model is stored as 'GPU'; CCCL_BENCH_GPU can name it",
        cuda_machine().problem);
  }
  size_t count = split(visible, ',').size();
  if (visible.empty()) {
    constexpr int64_t highest_number = 63;
    for (const std::string_view number : split(wanted, ','))
      count = std::max<size_t>(
          count, 1 + std::clamp<int64_t>(parse_integer(trim(number)).value_or(0), 0, highest_number));
  }
  std::vector<Card> cards(std::max<size_t>(count, 1));
  for (size_t i = 0; i < cards.size(); ++i) {
    cards[i] = {static_cast<int>(i), {"GPU"}};
    cards[i].alone = visible_entry(cards[i]);
  }
  return cards;
}

std::vector<std::vector<Card>> choose_cards(const std::vector<Card>& listed, const std::string& wanted) {
  std::vector<std::string> unknown_numbers;
  std::vector<Card> picked = pick(listed, wanted, unknown_numbers);
  if (!unknown_numbers.empty()) {
    throw UsageError(
        "there is no device '{}'; give --devices 'all', or numbers from 0 to {} among the visible ones",
        one_line(unknown_numbers.front()), listed.size() - 1);
  }
  if (wanted.empty() && picked.size() < listed.size())
    log::warn("{} devices are visible; using the first, and --devices all would use each", listed.size());
  std::vector<std::vector<Card>> by_model;
  std::map<std::string, std::string> model_by_name;
  for (Card& card : picked) {
    const std::string model = card.device.name;
    identify(card);
    if (listed.size() > 1 && card.alone.empty()) card.alone = visible_entry(card);
    if (const std::string& other = model_by_name.emplace(card.device.name, model).first->second;
        other != model) {
      throw UsageError(
          "CCCL_BENCH_GPU would give {} and {} one name; unset it, or choose one model with --devices", other,
          model);
    }
    const auto group = std::ranges::find(by_model, card.device.name,
                                         [](const auto& cards) { return cards.front().device.name; });
    (group == by_model.end() ? by_model.emplace_back() : *group).push_back(card);
  }
  return by_model;
}

CardLock::CardLock(const Device& device)
    : card_(lock_file(device, ".lock")), queue_(lock_file(device, ".queue")) {}

bool CardLock::try_lock() {
  if (!queue_.try_lock() || !card_.try_lock()) return false;
  queue_.unlock();
  return true;
}

void CardLock::lock() {
  while (!try_lock()) {
    log::warn("the device is in use by another tunedb; taking turns");
    throw_if_interrupted();
    usleep(50'000);
  }
}

}  // namespace tunedb
