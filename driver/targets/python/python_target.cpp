#include "driver/targets/python/python_target.hpp"

#include <algorithm>

#include "driver/processes/process_events.hpp"
#include "driver/search/allowed.hpp"
#include "driver/targets/python/python_runner.hpp"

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

std::set<fs::path> input_files_in(const PythonFile& file, const DeclaredBenchmark& benchmark) {
  std::set<fs::path> files = files_matching(benchmark.sources, file.path().parent_path());
  files.insert(file.declared().files.begin(), file.declared().files.end());
  return files;
}

// One benchmark of a Python file, open for measuring.
class OpenPythonBenchmark : public TargetBenchmark {
public:
  OpenPythonBenchmark(PythonFile& file, const DeclaredBenchmark& benchmark, const MeasuringOptions& options)
      : sources_(benchmark.name, file.path().parent_path(), input_files_in(file, benchmark)),
        compiler_(events_) {
    description = benchmark.description();
    description.fingerprint = sources_.fingerprint(file.declared().settings, benchmark, file.path());
    cards = benchmark.is_for_gpu ? visible_cards(options.devices) : std::vector{processor_card()};
    const size_t used_cards = options.devices == "all"
                                  ? cards.size()
                                  : 1 + static_cast<size_t>(std::ranges::count(options.devices, ','));
    const size_t workers = std::max<size_t>(1, options.jobs / (benchmark.is_for_gpu ? used_cards : 1));
    runner_.emplace(
        benchmark, [&file](const Card& card) { return file.new_worker(card); }, workers, sources_);
  }

  ~OpenPythonBenchmark() override { events_.stop_all(); }

  Compiler& compiler() override { return compiler_; }
  Runner& runner() override { return *runner_; }
  EventLoop& events() override { return events_; }

private:
  ProcessEvents events_;
  SourceFiles sources_;
  PythonCompiler compiler_;
  std::optional<PythonRunner> runner_;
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
  const std::vector<DeclaredBenchmark>& all = file_->declared().benchmarks;
  const auto found = std::ranges::find(all, benchmark, &DeclaredBenchmark::name);
  if (found == all.end())
    throw Error("{} has no benchmark {}; see `tunedb list`", file_->path().string(), benchmark);
  allowed_variants(found->space);  // This refuses a bad condition before it is stored.
  return std::make_unique<OpenPythonBenchmark>(*file_, *found, options_);
}

}  // namespace tunedb
