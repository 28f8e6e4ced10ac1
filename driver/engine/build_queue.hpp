#pragma once

#include <list>

#include "driver/engine/batch_size.hpp"
#include "driver/engine/job.hpp"

namespace tunedb {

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
  void make_do_with_less(const Jobs& starved);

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
