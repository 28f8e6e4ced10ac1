#include "driver/targets/declared/sampled_runner.hpp"

#include "driver/targets/declared/sampled_group.hpp"

namespace tunedb {

void SampledRunner::start(RunRequest request, std::function<void(RunReport)> on_done) {
  before_turns(request);
  const auto report = std::make_shared<RunReport>();
  auto* const best = &best_speedups_[request.card.index];
  const auto measure = [this, report, best, request = std::move(request)](const std::stop_token& stop) {
    *report = measure_in_rounds(*this, request, *best, stop);
  };
  const auto finish = [this, report, on_done = std::move(on_done)] {
    sources_.require_unchanged();
    on_done(std::move(*report));
  };
  // Beside a card's measurement, builds and the other cards go on. Beside a CPU's, nothing may.
  if (!is_for_cpu_) return events_.start_thread(measure, finish);
  events_.post([measure, finish] {
    measure({});
    finish();
  });
}

}  // namespace tunedb
