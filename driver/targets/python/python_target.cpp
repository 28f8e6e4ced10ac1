#include "driver/targets/python/python_target.hpp"

#include <algorithm>
#include <future>

#include "driver/processes/process_events.hpp"
#include "driver/search/allowed.hpp"
#include "driver/targets/declared/declared_benchmark.hpp"
#include "driver/targets/python/python_runner.hpp"
#include "util/interrupt.hpp"

namespace tunedb {
namespace {

// Hands each variant straight back, since a Python benchmark compiles in its workers.
class PythonCompiler : public Compiler {
public:
  explicit PythonCompiler(ProcessEvents& events) : events_(events) {}

  double base_build_time() override { return 0; }
  bool builds_side_by_side() override { return true; }
  bool can_batch() override { return false; }
  void cancel_all() override { ++cancellations_; }

  bool try_start(const BuildRequest& request, OnBuilt on_built) override {
    std::vector<BuildResult> results;
    results.reserve(request.variants.size());
    for (const Variant& variant : request.variants)
      results.push_back({BuildResult::Kind::built, {std::make_shared<PythonVariant>(variant)}});
    events_.post([this, results, on_built = std::move(on_built), before = cancellations_] {
      if (cancellations_ == before) on_built(results);
    });
    return true;
  }

private:
  ProcessEvents& events_;
  size_t cancellations_ = 0;
};

// Runs base once, in its first state, to see whether it uses a GPU. A failure is left for a turn to show.
bool uses_gpu(const PythonFile& file, const DeclaredBenchmark& benchmark, const MeasuringOptions& options) {
  const std::vector<Card> cards = wanted_cuda_cards(options.devices);
  if (cards.empty() && !file.declared().may_use_gpu) return false;
  const std::vector<Workload> workloads =
      plan_workloads(benchmark.name, benchmark.description().subbenches, {});
  Preparation base{benchmark.name, benchmark.values_of(nullptr), false, false, "none"};
  for (const Coordinate& coordinate : workloads.front().states.front().point)
    base.values.emplace_back(unmarked(coordinate.axis), benchmark.value_on_axis(coordinate));
  const Card card = cards.empty() ? processor_card() : cards.front();
  CardLock lock(card.device);
  lock.lock();
  try {
    const std::unique_ptr<PythonWorker> worker = file.new_worker(card);
    if (!worker->prepare(base, {}, INFINITY)) worker->take_turn(0, -1, false, {}, INFINITY);
    return worker->uses_gpu();
  } catch (const TurnFailure&) {
    return file.declared().may_use_gpu;
  }
}

// One benchmark of a Python file, open for measuring.
class OpenPythonBenchmark : public TargetBenchmark {
public:
  OpenPythonBenchmark(PythonFile& file, const PythonBenchmark& benchmark, const MeasuringOptions& options)
      : TargetBenchmark(file.path().parent_path()), compiler_(events_) {
    description = benchmark.description();
    output_rules = {options.tolerance ? options.tolerance : benchmark.tolerance, {}};
    dependencies.ignore(
        [workers = file.worker_folder()](const fs::path& path) { return is_within(path, workers); });
    dependencies.add_setting(file.path().filename(), file.declared().code);
    dependencies.add_file_of_settings(file.path());
    dependencies.add_condition("Python", file.declared().python);
    for (const fs::path& module : file.declared().installed) dependencies.add_file_of_build(module, true);
    add_declared_inputs(benchmark, dependencies);

    const bool is_for_gpu = benchmark.is_for_gpu || uses_gpu(file, benchmark, options);
    cards = is_for_gpu ? visible_cards(options.devices) : std::vector{processor_card()};
    const size_t used_cards = options.devices == "all"
                                  ? cards.size()
                                  : 1 + static_cast<size_t>(std::ranges::count(options.devices, ','));
    const size_t workers = std::max<size_t>(1, options.jobs / (is_for_gpu ? used_cards : 1));
    runner_.emplace(benchmark, *this, [&file](const Card& card) { return file.new_worker(card); }, workers);
    // The memory that a worker needs is not known yet, so they are few, and never on a card.
    if (file.declared().starts_a_device && options.builds_variants && !is_for_gpu && workers > 1)
      spare_workers_ = 2;
  }

  ~OpenPythonBenchmark() override { events_.stop_all(); }

  Compiler& compiler() override { return compiler_; }
  Runner& runner() override { return *runner_; }
  EventLoop& events() override { return events_; }

  // A process's first kernel takes PoCL several times as long as its next. The variants' workers get that
  // behind them while base is traced, when the other cores are idle.
  bool trace_base(const SamplerRequest& request) override {
    std::vector<std::future<void>> spares(std::exchange(spare_workers_, 0));
    for (std::future<void>& spare : spares) {
      spare = std::async(std::launch::async, [&, deadline = time_limit()] {
        const TimeLimitScope limit(deadline);
        runner_->start_spare_worker(request);
      });
    }
    const bool has_worked = TargetBenchmark::trace_base(request);
    std::ranges::for_each(spares, &std::future<void>::get);
    if (has_worked || spares.empty()) return has_worked;
    runner_->end_idle_processes(request.card);
    return TargetBenchmark::trace_base(request);
  }

private:
  ProcessEvents events_;
  PythonCompiler compiler_;
  std::optional<PythonRunner> runner_;
  size_t spare_workers_ = 0;
};

}  // namespace

PythonFile::PythonFile(const fs::path& file)
    : path_(fs::canonical(file)),
      worker_files_(std::make_shared<WorkerFiles>()),
      declared_(PythonWorker(worker_files_, path_).describe()),
      server_(ForkServer::of(declared_.libraries, worker_files_)) {}

std::unique_ptr<PythonWorker> PythonFile::new_worker(const Card& card) const {
  return std::make_unique<PythonWorker>(worker_files_, path_, *server_, declared_, card.alone);
}

PythonTarget::PythonTarget(std::shared_ptr<PythonFile> file, MeasuringOptions options)
    : file_(std::move(file)), options_(std::move(options)) {
  if (!options_.benchmark_arguments.empty())
    throw UsageError("a Python benchmark takes no arguments after --; declare an axis, and choose with -a");
}

std::unique_ptr<TargetBenchmark> PythonTarget::open(const std::string& benchmark) {
  const std::vector<PythonBenchmark>& all = file_->declared().benchmarks;
  const auto found = std::ranges::find(all, benchmark, &DeclaredBenchmark::name);
  if (found == all.end())
    throw Error("{} has no benchmark {}; see `tunedb list`", file_->path().string(), benchmark);
  allowed_variants(found->space);  // This refuses a bad condition before it is stored.
  return std::make_unique<OpenPythonBenchmark>(*file_, *found, options_);
}

}  // namespace tunedb
