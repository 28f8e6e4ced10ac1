#include "driver/engine/build_queue.hpp"

#include <algorithm>
#include <utility>

#include "util/log.hpp"
#include "util/machine.hpp"

namespace tunedb {
namespace {

// Four cost little more than one, and start CUDA a quarter as often.
constexpr double smallest_batch = 4;
// Beyond this the headers are a small part of the compile, and a failure wastes more.
constexpr double largest_batch = 32;
// A search starts CUDA up to twice for a batch: for the race, and for the contenders.
constexpr double smallest_search_batch = 8;
constexpr double largest_search_batch = 16;
// More variants than this in one round of compiles add little, since none is chosen knowing the others'
// results.
constexpr double useful_search_round = 64;
// So many more variants add as much as the first one took. Both were measured on CCCL's benchmarks.
constexpr double variants_per_single_time = 16;
constexpr double variants_per_single_memory = 16;

// The variants that fit into `allowance`, if the first takes `single`. Unknown figures set no limit.
double most_within(double allowance, double single, double variants_per_single) {
  const double most = 1 + (allowance / single - 1) * variants_per_single;
  return std::isnan(most) ? INFINITY : most;
}

// This is what nvcc takes for one of CCCL's variants, and is assumed until a compile has been seen.
constexpr double assumed_compile_memory = 0.7e9;
constexpr double share_of_memory_for_compiles = 0.8;

}  // namespace

size_t choose_batch_size(const BatchCircumstances& circumstances) {
  const double jobs = circumstances.jobs;
  const double search_round =
      std::min(useful_search_round, circumstances.variants_left / fewest_search_rounds);
  const double search_batch = std::clamp(search_round / jobs, smallest_search_batch, largest_search_batch);
  // A batch that the deadline cuts off is lost, so each workload gets time for about three.
  const double seconds =
      circumstances.seconds_left / 3 / std::ceil(static_cast<double>(circumstances.workloads) / jobs);
  const double most = std::max(
      smallest_batch,
      std::floor(std::min({circumstances.is_search ? search_batch : largest_batch,
                           most_within(seconds, circumstances.compile_seconds, variants_per_single_time),
                           most_within(seconds / jobs, circumstances.run_seconds, 1),
                           most_within(circumstances.memory_for_compiles / jobs, circumstances.compile_memory,
                                       variants_per_single_memory)})));
  const double left = std::clamp(circumstances.variants_left, 1.0, 1e9);
  // Equal batches in each round of compiles let all cores end together.
  const double rounds = std::ceil(left / (jobs * most));
  const double even = circumstances.is_search ? most : std::ceil(left / (jobs * rounds));
  const double fitting = most_within(circumstances.memory_for_compiles, circumstances.compile_memory,
                                     variants_per_single_memory);
  return static_cast<size_t>(std::max(1.0, std::min(std::max(even, smallest_batch), fitting)));
}

double batch_time_factor(size_t variants) {
  return 1 + static_cast<double>(variants - 1) / variants_per_single_time;
}

double batch_memory_factor(size_t variants) {
  return 1 + static_cast<double>(variants - 1) / variants_per_single_memory;
}

BuildQueue::BuildQueue(Compiler& compiler, unsigned jobs, std::function<void(const Jobs&)> on_built)
    : compiler_(compiler),
      jobs_(jobs),
      on_built_(std::move(on_built)),
      memory_for_compiles_(share_of_memory_for_compiles * available_memory()) {}

size_t BuildQueue::waiting_variants() const {
  size_t count = 0;
  for (const Jobs& batch : waiting_) count += batch.size();
  return count;
}

size_t BuildQueue::batch_size(BatchCircumstances circumstances, std::optional<size_t> wanted) const {
  circumstances.jobs = jobs_;
  circumstances.variants_left += static_cast<double>(size());
  if (known(compile_seconds_)) circumstances.compile_seconds = compile_seconds_;
  circumstances.compile_memory = known(compile_memory_) ? compile_memory_ : assumed_compile_memory;
  circumstances.memory_for_compiles = memory_for_compiles_;
  return std::min(largest_batch_, wanted ? *wanted : choose_batch_size(circumstances));
}

void BuildQueue::add(Jobs batch, double timeout) {
  if (!compiler_.builds_side_by_side()) jobs_ = 1;
  timeout_ = timeout;
  waiting_.push_back(std::move(batch));
  start_waiting();
}

void BuildQueue::split_first_if_too_large() {
  Jobs& first = waiting_.front();
  if (first.size() > 1 && !compiler_.can_batch()) largest_batch_ = 1;
  if (first.size() <= largest_batch_) return;
  const auto cut = first.begin() + static_cast<ptrdiff_t>(largest_batch_);
  waiting_.emplace(std::next(waiting_.begin()), cut, first.end());
  first.erase(cut, first.end());
}

bool BuildQueue::may_start(const Jobs& batch) const {
  if (running_ == 0) return true;
  if (running_ >= jobs_ || batch.front()->was_killed) return false;
  if (batch.size() == 1) return true;
  const double compiles = running_ + 1;
  const size_t mean_size = (running_variants_ + batch.size() + running_) / (running_ + 1);
  const double single = known(compile_memory_) ? compile_memory_ : assumed_compile_memory;
  return compiles * single * batch_memory_factor(mean_size) <= memory_for_compiles_;
}

void BuildQueue::start_waiting() {
  while (!waiting_.empty()) {
    split_first_if_too_large();
    const Jobs batch = waiting_.front();
    if (!may_start(batch)) return;
    BuildRequest request{.workload = batch.front()->workload, .timeout = timeout_};
    for (const JobPointer& job : batch) request.variants.push_back(job->candidate.variant);
    const auto on_built = [this, batch](std::vector<BuildResult> results) {
      ended(batch, std::move(results));
    };
    if (!compiler_.try_start(request, on_built)) return;
    waiting_.pop_front();
    ++running_;
    running_variants_ += batch.size();
  }
}

void BuildQueue::ended(const Jobs& batch, std::vector<BuildResult> results) {
  --running_;
  running_variants_ -= batch.size();
  Jobs done;
  Jobs killed;
  for (size_t i = 0; i < batch.size(); ++i) {
    const BuildResult& result = batch[i]->build = std::move(results[i]);
    if (result.kind == BuildResult::Kind::built) {
      compile_memory_ = std::fmax(compile_memory_, result.peak_memory / batch_memory_factor(result.batch));
      compile_seconds_ = result.seconds * static_cast<double>(result.batch) / batch_time_factor(result.batch);
    }
    if (result.kind == BuildResult::Kind::unbatched) {
      waiting_.push_back({batch[i]});
    } else if (result.kind == BuildResult::Kind::killed && !batch[i]->was_killed) {
      killed.push_back(batch[i]);
    } else {
      done.push_back(batch[i]);
    }
  }
  if (!killed.empty()) lower_parallelism(killed);
  if (!done.empty()) on_built_(done);
}

void BuildQueue::lower_parallelism(const Jobs& killed) {
  if (const size_t batch = killed.front()->build.batch; batch > 1) {
    largest_batch_ = std::min(largest_batch_, batch / 2);
    log::warn("the compiler of {} variants was killed, probably for memory; trying again, with --batch {}",
              batch, largest_batch_);
  } else {
    for (const JobPointer& job : killed) job->was_killed = true;
    jobs_ = std::max(1U, jobs_ / 2);
    log::warn("the compiler of {} was killed, probably for memory; trying again, with -j {}",
              killed.front()->candidate.label, jobs_);
  }
  waiting_.push_back(killed);
}

void BuildQueue::cancel_all() {
  if (running_ > 0) compiler_.cancel_all();
  waiting_.clear();
  running_ = 0;
  running_variants_ = 0;
}

}  // namespace tunedb
