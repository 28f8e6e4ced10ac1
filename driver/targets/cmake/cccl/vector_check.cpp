#include "driver/targets/cmake/cccl/vector_check.hpp"

#include <algorithm>

#include "driver/engine/output_comparison.hpp"
#include "driver/engine/recorder.hpp"
#include "driver/processes/diagnosis.hpp"
#include "driver/targets/cmake/cccl/injected_headers.hpp"
#include "model/variant_header.hpp"
#include "util/log.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// Base or a variant, built so that it writes its vectors.
struct DumpingProgram {
  std::string label;  // It is empty for base.
  std::unique_ptr<TemporaryDirectory> folder;
  std::optional<OutputVerdict>
      verdict;  // It is there once something has gone wrong, or a state was not checked.
};

std::vector<OutputFile> vectors_in(const fs::path& folder) {
  const std::map<std::string, OutputType> types = {{".exact", OutputType::exact},
                                                   {".float16", OutputType::float16},
                                                   {".float32", OutputType::float32},
                                                   {".float64", OutputType::float64}};
  std::vector<OutputFile> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (const auto type = types.find(entry.path().extension()); type != types.end())
      files.push_back({"device vector " + entry.path().stem().string(), entry.path(), type->second});
  }
  std::ranges::sort(files, {}, &OutputFile::name);
  return files;
}

// Equal inputs show nothing, so a vector that the launch changes must have been compared.
bool has_compared_an_output(const Turn& compared, const fs::path& folder) {
  const std::vector<fs::path> changed = files_under(folder, ".changed");
  return compared.checked == "base" && std::ranges::any_of(changed, [&](const fs::path& mark) {
           return contains(compared.check_note + ',', "vector " + mark.stem().string() + ',');
         });
}

// The steps of `check_device_vectors`.
class VectorCheck {
public:
  VectorCheck(const RunContext& context, const TargetBenchmark& benchmark, const Card& card)
      : context_(context), benchmark_(benchmark), card_(card) {}

  bool has_compared = false;

  // The first is base.
  std::vector<DumpingProgram> build(const Point& workload, const std::vector<Variant>& variants,
                                    unsigned jobs) const {
    const Sweep& description = benchmark_.description;
    std::vector<DumpingProgram> programs(1 + variants.size());
    ProcessPool pool;
    for (size_t started = 0, ended = 0; ended < programs.size(); pool.wait(1)) {
      for (; started < programs.size() && started < ended + jobs; ++started) {
        DumpingProgram& program = programs[started];
        program.label = started == 0 ? "" : description.space->label(variants[started - 1]);
        program.folder = context_.directory.new_folder();
        const std::string macros =
            started == 0
                ? "#define TUNE_BASE 1\n" + variant_header({}, {}, description.subbenches, workload)
                : variant_header(*description.space, variants[started - 1], description.subbenches, workload);
        pool.start(command_of_build(macros, program.folder->path()), [&](const Exit& exit) {
          ++ended;
          if (!exit.succeeded())
            program.verdict = {.check_note =
                                   "it does not build with the check: " + build_failure_cause(exit)};
        });
      }
    }
    return programs;
  }

  // Base runs twice, which shows the vectors in which it differs from itself.
  void check_state(std::vector<DumpingProgram>& programs, const State& state) {
    BaseOutputs outputs(benchmark_.output_rules);
    for (int run = 0; run < 2; ++run) run_and_compare(programs.front(), state, outputs);
    if (!outputs.has(state)) return;
    for (DumpingProgram& program : std::span(programs).subspan(1)) run_and_compare(program, state, outputs);
  }

private:
  Command command_of_build(const std::string& macros, const fs::path& folder) const {
    write_file(folder / "dump.cuh", injected_header("vector_dump.cuh"));
    const Recipe& recipe = context_.builder.variant_recipe();
    const std::string& source = recipe.compiles().front().source;
    const std::string flags =
        "-w --pre-include " +
        shell_quote((folder / "dump.cuh").lexically_relative(context_.directory.path()).string());
    return context_.builder.command(recipe.with_source(source, source, flags), macros, folder);
  }

  void run_and_compare(DumpingProgram& program, const State& state, BaseOutputs& outputs) {
    const fs::path executable = context_.builder.executable(program.folder->path(), false);
    if (!fs::exists(executable) || (program.verdict && program.verdict->failure)) return;
    const TemporaryDirectory folder(program.folder->path());
    Invocation invocation = context_.invocation_of({}, card_, {state});
    invocation.executable = executable;
    invocation.folder = folder.path();
    invocation.user_arguments.emplace_back("--profile");
    Command command = invocation.command();
    command.timeout = most_seconds;
    const Exit exit = run_process(command);
    if (!exit.succeeded()) {
      program.verdict = {.check_note = "with the check, it fails with " + run_failure_cause(exit)};
      return;
    }
    const std::vector<OutputFile> vectors = vectors_in(folder.path());
    if (vectors.empty()) return;
    try {
      const Turn compared = outputs.compare(state, program.label, vectors);
      has_compared = true;
      if (program.label.empty() && !has_compared_an_output(compared, folder.path()))
        program.verdict = {.check_note =
                               "base changes no vector, or only such as hold no number, differ from run to "
                               "run, or hold addresses or padding"};
    } catch (const TurnFailure& failure) {
      program.verdict = {.failure =
                             TurnFailure::of_wrong_output(state_failure_cause(failure.what(), state.point))};
    }
  }

  static constexpr double most_seconds = 600;

  const RunContext& context_;
  const TargetBenchmark& benchmark_;
  const Card& card_;
};

}  // namespace

std::vector<OutputVerdict> check_device_vectors(const RunContext& context, const TargetBenchmark& benchmark,
                                                const Workload& workload,
                                                const std::vector<Variant>& variants, const Card& card,
                                                unsigned jobs) {
  const auto for_all = [&](const OutputVerdict& verdict) { return std::vector(variants.size(), verdict); };
  const OutputRules& rules = benchmark.output_rules;
  if (!rules.compares()) return for_all({rules.checked(), rules.check_note()});
  if (contains(benchmark.description.benchmark, "topk"))
    return for_all({.check_note = "the top k come in any order"});

  log::status_line("comparing the outputs of " + title_of(benchmark.description.benchmark, workload.point));
  VectorCheck check(context, benchmark, card);
  std::vector<DumpingProgram> programs = check.build(workload.point, variants, jobs);
  CardLock lock(card.device);
  lock.lock();
  for (const State& state : workload.states) check.check_state(programs, state);

  const OutputVerdict otherwise = check.has_compared
                                      ? OutputVerdict{"base", "its device vectors"}
                                      : OutputVerdict{.check_note = "it has no thrust::device_vector"};
  std::vector<OutputVerdict> verdicts;
  for (const DumpingProgram& program : std::span(programs).subspan(1))
    verdicts.push_back(program.verdict.value_or(programs.front().verdict.value_or(otherwise)));
  return verdicts;
}

}  // namespace tunedb
