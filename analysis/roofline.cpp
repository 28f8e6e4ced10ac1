#include "analysis/roofline.hpp"

#include <fmt/core.h>

#include <optional>

#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr double warp_size = 32;
// As Nsight Compute's own rule has it: below this share of every peak, latency is the likely limit.
constexpr double bounding_share = 0.6;

// Reads counters, and notes those that it had to do without.
class CounterReader {
public:
  CounterReader(const KernelCounters& kernel, Roofline& notes) : kernel_(kernel), notes_(notes) {}

  double needed(Counter counter) {
    if (!known(kernel_[counter])) notes_.missing.push_back(counter);
    return kernel_[counter];
  }

  double sum(Counter first, Counter second) {
    const double value = needed(first);
    return value + needed(second);
  }

  double sum_or_zero(Counter first, Counter second) {
    double total = 0;
    std::vector<std::string> absent;
    for (const Counter counter : {first, second}) {
      total += known(kernel_[counter]) ? kernel_[counter] : 0;
      if (!known(kernel_[counter])) absent.push_back(names_of(counter));
    }
    if (!absent.empty()) notes_.assumptions.push_back("missing, and counted as zero: " + join(absent, ", "));
    return total;
  }

  double time() { return known(kernel_.time()) ? kernel_.time() : needed(Counter::time); }

  double dram_transactions() {
    using enum Counter;
    const bool has_parts = known(kernel_[dram_read_transactions] + kernel_[dram_write_transactions]);
    if (!has_parts && known(kernel_[Counter::dram_transactions])) return kernel_[Counter::dram_transactions];
    return sum(dram_read_transactions, dram_write_transactions);
  }

  double thread_instructions() {
    const double derived = kernel_[Counter::warp_instructions] * kernel_[Counter::threads_per_instruction];
    if (known(kernel_[Counter::thread_instructions]) || !known(derived))
      return needed(Counter::thread_instructions);
    notes_.assumptions.push_back("missing, and derived from the active threads of a warp: " +
                                 names_of(Counter::thread_instructions));
    return derived;
  }

  double l2_transactions() {
    using enum Counter;
    const bool has_read = known(kernel_[l2_read_transactions]) || known(kernel_[l2_read_sectors]);
    const bool has_write = known(kernel_[l2_write_transactions]) || known(kernel_[l2_write_sectors]);
    if (!(has_read && has_write) && known(kernel_[l2_sectors])) {
      notes_.assumptions.emplace_back("L2's reads and writes are missing, so all of its sectors are counted");
      return kernel_[l2_sectors];
    }
    std::optional<double> atomics;
    double total = 0;
    for (const auto& [whole, part] : {std::pair(l2_read_transactions, l2_read_sectors),
                                      std::pair(l2_write_transactions, l2_write_sectors)}) {
      const bool adds_atomics = !known(kernel_[whole]) && known(kernel_[part]);
      if (adds_atomics && !atomics) atomics = sum_or_zero(l2_atomic_sectors, l2_reduction_sectors);
      total += adds_atomics ? kernel_[part] + *atomics : needed(whole);
    }
    return total;
  }

private:
  const KernelCounters& kernel_;
  Roofline& notes_;
};

std::string bound_in_words(const Bound& bound) {
  if (bound.resource.empty()) return "What bounds it cannot be told from these counters and ceilings.";
  const std::string what = bound.resource == "issue"    ? "instruction issue"
                           : bound.resource == "shared" ? "shared-memory bandwidth"
                                                        : bound.resource + " bandwidth";
  const std::string place =
      fmt::format("{}, at {:.{}f}% of its {}ceiling{}", what, 100 * bound.share, bound.share < 0.01 ? 2 : 0,
                  bound.is_estimate ? "estimated " : "",
                  known(bound.ghz) ? fmt::format(" at the {:.2f} GHz that it ran at", bound.ghz) : "");
  const std::string unjudged =
      bound.unjudged.empty() ? "" : " Not judged: " + join(bound.unjudged, ", ") + '.';
  if (bound.share > 1.05)
    return "It exceeds " + place + "; check the GPU, that ceiling and the time." + unjudged;
  if (bound.share >= bounding_share) return "Bound by " + place + '.' + unjudged;
  if (!unjudged.empty()) return "No known ceiling is near; the nearest is " + place + '.' + unjudged;
  return "No ceiling is near, so the likely bound is latency, too little parallelism, or a pipe that the "
         "model lacks, such as FP64; the nearest is " +
         place + '.';
}

// A warp's 32 words of 4 bytes fill 4 transactions, so each 4 more are one more word of stride.
std::string stride_in_words(double transactions) {
  if (transactions < 1.5) return "stride 0, where a warp shares one sector or has few active threads";
  if (transactions < 3.5) return "coalesced, with elements under 4 bytes or partly active warps";
  if (transactions < 4.5) return "stride 1, fully coalesced if the elements have 4 bytes";
  if (transactions >= 28) return "stride 8 or more, or scattered, with a sector for each thread";
  const std::string stride = fmt::format("about stride {:.2g} for 4-byte elements", transactions / 4);
  for (const int bytes : {8, 16}) {
    if (std::abs(transactions / bytes - 1) < 0.06)
      return fmt::format("{}, or coalesced if each thread moves {} bytes", stride, bytes);
  }
  return stride +
         (transactions < 16 ? ", or misaligned, or a mix of widths" : ", and uncoalesced at any width");
}

std::string conflicts_in_words(double transactions) {
  if (transactions < 1.1) return "no bank conflicts";
  if (transactions < 1.75) return "some bank conflicts, or some accesses wider than 4 bytes";
  return fmt::format("{:.0f}-way bank conflicts on average, {}", transactions,
                     transactions < 4.25 ? "unless accesses are wider than 4 bytes" : "for 4-byte accesses");
}

}  // namespace

Roofline roofline_of(const KernelCounters& kernel) {
  Roofline result;
  CounterReader count(kernel, result);
  result.time = count.time();
  result.ghz = kernel.running_ghz();
  const auto ratio = [](double above, double below) { return below > 0 ? above / below : unknown; };
  const auto per_nanosecond = [&](double amount) { return ratio(amount, result.time * 1e9); };
  const auto traffic = [&](double instructions, double transactions) {
    return Traffic{per_nanosecond(instructions), ratio(instructions, transactions),
                   per_nanosecond(transactions)};
  };
  const double work = count.thread_instructions() / warp_size;
  const double issued = count.needed(Counter::warp_instructions);
  result.gips = per_nanosecond(work);
  result.gips_unpredicated = per_nanosecond(issued);
  result.active_threads = ratio(work, issued);
  const double global = count.sum(Counter::global_load_transactions, Counter::global_store_transactions);
  const double shared = count.sum(Counter::shared_load_transactions, Counter::shared_store_transactions);
  const double local = !known(global + shared) ? unknown
                                               : count.sum_or_zero(Counter::local_load_transactions,
                                                                   Counter::local_store_transactions);
  result.l1 = traffic(work, global + local + 4 * shared);
  result.l2 = traffic(work, count.l2_transactions());
  result.dram = traffic(work, count.dram_transactions());
  result.global = traffic(count.sum(Counter::global_loads, Counter::global_stores), global);
  result.shared = traffic(count.sum(Counter::shared_loads, Counter::shared_stores), shared);
  return result;
}

Bound bound_of(const Roofline& roofline, const Ceilings& ceilings) {
  Bound bound;
  const auto weigh = [&](const char* resource, double share, const Figure& ceiling) {
    // What lies within an SM runs at its clock, which profilers often lock below the nominal one.
    const bool follows_clock = &ceiling != &ceilings.dram && &ceiling != &ceilings.l2 && !ceiling.is_given &&
                               !ceilings.ghz.is_given && known(ceilings.ghz.value / roofline.ghz);
    if (follows_clock) share *= ceilings.ghz.value / roofline.ghz;
    if (!known(share)) {
      bound.unjudged.emplace_back(resource);
    } else if (share > 0 && !(share <= bound.share)) {
      bound = {resource, share, ceiling.is_estimate, bound.unjudged, follows_clock ? roofline.ghz : unknown};
    }
  };
  const auto weigh_memory = [&](const char* resource, const Traffic& traffic, const Figure& roof) {
    weigh(resource, traffic.rate / ceilings.transaction_rate(roof), roof);
  };
  // A warp takes its issue slot however few of its threads are active.
  weigh("issue", roofline.gips_unpredicated / ceilings.issue.value, ceilings.issue);
  weigh_memory("DRAM", roofline.dram, ceilings.dram);
  weigh_memory("L2", roofline.l2, ceilings.l2);
  weigh_memory("shared", roofline.shared, ceilings.shared);
  // L1's traffic includes shared memory's, which is the more useful name where it is nearly all of it.
  const bool is_mostly_shared =
      bound.resource == "shared" && 4 * roofline.shared.rate > 0.95 * roofline.l1.rate;
  if (!is_mostly_shared) weigh_memory("L1", roofline.l1, ceilings.l1);
  return bound;
}

std::vector<std::string> explain(const Roofline& roofline, const Bound& bound) {
  std::vector<std::string> sentences = {bound_in_words(bound)};
  if (roofline.active_threads < 0.9) {
    sentences.push_back(fmt::format("Only {:.0f}% of a warp's threads are active, on average.",
                                    100 * roofline.active_threads));
  }
  const auto interpret = [&](const char* memory, const Traffic& traffic, std::string (*meaning)(double)) {
    if (!(traffic.intensity > 0)) return;
    const double transactions = 1 / traffic.intensity;
    sentences.push_back(fmt::format("{} loads and stores take {:.1f} transactions each: {}.", memory,
                                    transactions, meaning(transactions)));
  };
  interpret("Global", roofline.global, stride_in_words);
  interpret("Shared", roofline.shared, conflicts_in_words);
  return sentences;
}

}  // namespace tunedb
