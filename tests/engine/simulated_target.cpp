#include "engine/simulated_target.hpp"

#include <unistd.h>

#include "db/sample_codec.hpp"

namespace tunedb::test {
namespace {

constexpr double full_samples = 100;
constexpr double brief_samples = 5;
constexpr double sample_noise = 0.005;
constexpr size_t members_for_each_turn_of_base = 16;

// The variants of one simulated compile.
struct SimulatedArtifact : Artifact {
  std::vector<Variant> variants;
};

// Each of its turns is a simulated process.
class SimulatedSampler : public Sampler {
public:
  explicit SimulatedSampler(std::function<Turn(size_t)> run) : run_(std::move(run)) {}
  bool starts_a_process_for_each_turn() const override { return true; }
  void set_up(const State& /*state*/) override {}
  Turn take_turn(size_t samples, int /*core*/) override { return run_(samples); }

private:
  std::function<Turn(size_t)> run_;
};

const std::vector<Variant>& variants_in(const Runnable& runnable) {
  return static_cast<const SimulatedArtifact&>(*runnable.artifact).variants;
}

}  // namespace

SimulatedBenchmark::SimulatedBenchmark(SimulatedMachine& machine) : TargetBenchmark("/"), machine_(machine) {
  description = {.benchmark = "simulated",
                 .toolkit = "none",
                 .revision = "v1",
                 .fingerprint = "sources",
                 .space = machine.space};
  description.subbenches = {{"base", {}, true}};
  // A card's lock is shared by the whole machine, so each process has cards of its own.
  for (int index = 0; index < static_cast<int>(machine.cards); ++index)
    cards.push_back({index, {"Simulated", fmt::format("simulated-{}-{}", getpid(), index)}});
}

bool SimulatedBenchmark::try_start(const BuildRequest& request, OnBuilt on_built) {
  const size_t count = request.variants.size();
  machine_.batches.push_back(count);
  const double seconds =
      machine_.costs.compile + machine_.costs.each_variant * static_cast<double>(count + (count > 1 ? 1 : 0));
  const auto artifact = std::make_shared<SimulatedArtifact>();
  artifact->variants = request.variants;
  std::vector<BuildResult> results;
  for (const Variant& variant : request.variants) {
    BuildResult result{
        BuildResult::Kind::built, {artifact, results.size()}, seconds / static_cast<double>(count), count};
    if (!machine_.time_of(variant)) {
      result.kind = BuildResult::Kind::failed;
      result.message = "error: " + machine_.space.label(variant) + " is too large";
    }
    if (count > machine_.largest_batch_in_memory) result.kind = BuildResult::Kind::killed;
    results.push_back(result);
  }
  pending_.emplace(now() + seconds,
                   Pending{true, [on_built = std::move(on_built), results] { on_built(results); }});
  return true;
}

void SimulatedBenchmark::cancel_all() {
  std::erase_if(pending_, [](const auto& entry) { return entry.second.is_build; });
}

bool SimulatedBenchmark::includes_base(const Runnable& variant) const {
  return variants_in(variant).size() > 1;
}

TrialRecord SimulatedBenchmark::measure(double time, Effort effort) {
  std::normal_distribution<> noise(1, sample_noise);
  Samples samples;
  samples.times.resize(static_cast<size_t>(effort == Effort::full ? full_samples : brief_samples));
  for (float& sample : samples.times)
    sample = static_cast<float>(time * machine_.slowdown_at(now()) * noise(random_));
  TrialRecord record{.samples = {pack(samples)}};
  record.trial.measurements.emplace_back().summarize(samples.times);
  return record;
}

void SimulatedBenchmark::start(RunRequest request, std::function<void(RunReport)> on_done) {
  const bool is_base = !request.members.front().artifact;
  const size_t count = request.members.size();
  const bool has_base = !is_base && includes_base(request.members.front());
  const size_t stretch = request.base_wanders ? 2 : members_for_each_turn_of_base;
  const size_t turns = count + (has_base ? (count + stretch - 1) / stretch : 0);
  const double each =
      machine_.costs.full_measurement * (request.effort == Effort::full ? 1 : brief_samples / full_samples);
  const double seconds = machine_.costs.process + each * static_cast<double>(turns);
  ++machine_.processes;
  (is_base ? machine_.seconds_of_base : machine_.seconds_of_variants) += seconds;
  if (!is_base && request.effort == Effort::full) machine_.full_measurements += count;

  RunReport report;
  if (has_base)
    report.base_times = {measure(machine_.base_time, request.effort).trial.measurements.front().center};
  for (const Runnable& member : request.members) {
    const double time = is_base ? machine_.base_time : *machine_.time_of(variants_in(member)[member.place]);
    Trial& trial = report.results.emplace_back(RunResult{measure(time, request.effort)}).record.trial;
    trial.run_time = seconds / static_cast<double>(count);
    if (machine_.metrics_of) {
      trial.measurements.front().metrics = std::make_shared<Metrics>(
          machine_.metrics_of(is_base ? Variant{} : variants_in(member)[member.place]));
    }
    if (has_base) trial.measurements.front().base_time = report.base_times.front();
  }
  pending_.emplace(now() + seconds,
                   Pending{false, [on_done = std::move(on_done), report] { on_done(report); }});
}

std::unique_ptr<Sampler> SimulatedBenchmark::start_sampler(const Runnable& member,
                                                           const SamplerRequest& /*request*/) {
  const Variant variant = member.artifact ? variants_in(member)[member.place] : Variant{};
  const double time = member.artifact ? *machine_.time_of(variant) : machine_.base_time;
  return std::make_unique<SimulatedSampler>([this, variant, time](size_t samples) {
    ++machine_.processes;
    machine_.now += machine_.costs.process +
                    machine_.costs.full_measurement * static_cast<double>(samples) / full_samples;
    Turn turn{unpack(measure(time, Effort::full).samples.front()).times};
    turn.times.resize(std::min(samples, turn.times.size()));
    if (machine_.metrics_of) turn.add_metrics(machine_.metrics_of(variant));
    return turn;
  });
}

void SimulatedBenchmark::start_work(bool /*may_overlap*/, std::function<void(const std::stop_token&)> work,
                                    std::function<void()> on_done) {
  work({});
  pending_.emplace(now(), Pending{false, std::move(on_done)});
}

void SimulatedBenchmark::wait(double seconds) {
  if (pending_.empty() || pending_.begin()->first > now() + seconds) {
    machine_.now += seconds;
    return;
  }
  const auto next = pending_.extract(pending_.begin());
  machine_.now = std::max(now(), next.key());
  next.mapped().on_end();
}

}  // namespace tunedb::test
