#pragma once

#include <cstddef>
#include <list>

#include "driver/engine/job.hpp"
#include "model/samples.hpp"

namespace tunedb {

// A search chooses its variants in at least this many rounds, each knowing the results of the one before.
inline constexpr double fewest_search_rounds = 3;

// What the number of variants in a compile depends on. Most of a compile is headers, so larger batches cost
// less for each variant, but they take more memory, keep cores idle at the end, and leave a search less to
// learn from.
struct BatchCircumstances {
  unsigned jobs = 1;
  size_t workloads = 1;
  double variants_left = 0;  // In all workloads, with those that are being built.
  bool is_search = false;
  double seconds_left = INFINITY;
  double compile_seconds = unknown;  // What one variant takes alone.
  double run_seconds = unknown;
  double compile_memory = unknown;  // The bytes that one variant's compile takes alone.
  double memory_for_compiles = INFINITY;
};

size_t choose_batch_size(const BatchCircumstances& circumstances);

// The time and the memory that a compile of so many variants takes, in multiples of a single compile's.
double batch_time_factor(size_t variants);
double batch_memory_factor(size_t variants);

// Keeps several compilers busy, within the machine's memory. After the machine has killed a compiler, batches
// are smaller or fewer run at once, and the variants are tried again.
class BuildQueue {
public:
  // `on_built` gets the jobs of a compile, each with its result in `build`.
  BuildQueue(Compiler& compiler, unsigned jobs, std::function<void(const Jobs&)> on_built);

  ~BuildQueue() { cancel_all(); }
  BuildQueue(const BuildQueue&) = delete;
  BuildQueue& operator=(const BuildQueue&) = delete;

  // The variants that wait for a compiler or are being built.
  size_t size() const { return waiting_variants() + running_variants_; }
  bool has_room() const { return waiting_.empty() && running_ < jobs_; }
  // Whether a build waits for a lock that another process holds.
  bool is_blocked() const { return running_ == 0 && !waiting_.empty(); }

  // What the latest compile says that one variant takes alone; unknown before the first.
  double single_compile_seconds() const { return compile_seconds_; }
  // Chooses a batch size from these circumstances and from what the compiles so far have taken.
  size_t batch_size(BatchCircumstances circumstances, std::optional<size_t> wanted) const;
  // The jobs must be of one workload.
  void add(Jobs batch, double timeout);
  void start_waiting();
  void cancel_all();

private:
  size_t waiting_variants() const;
  void split_first_if_too_large();
  bool may_start(const Jobs& batch) const;
  void ended(const Jobs& batch, std::vector<BuildResult> results);
  void lower_parallelism(const Jobs& killed);

  Compiler& compiler_;
  unsigned jobs_;
  std::function<void(const Jobs&)> on_built_;
  double timeout_ = 0;
  std::list<Jobs> waiting_;
  unsigned running_ = 0;
  size_t running_variants_ = 0;
  size_t largest_batch_ = SIZE_MAX;
  double memory_for_compiles_;
  double compile_memory_ = unknown;   // The most that a single compile was seen to need.
  double compile_seconds_ = unknown;  // What the latest compile says that a single one takes.
};

}  // namespace tunedb
