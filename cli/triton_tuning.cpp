#include "cli/measuring.hpp"

#include <algorithm>

#include "db/forgotten.hpp"
#include "driver/targets/triton/triton_target.hpp"
#include "report/winner_text.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/regex.hpp"

namespace tunedb::cli {
namespace {

// Up to so many of the kernel's configs are all compiled before any is measured, which keeps every core busy.
constexpr size_t most_compiled_ahead = 100;
// The limit for a config's first launch, in which Triton may also compile its launcher.
constexpr double first_launch_seconds = 60;

// The steps of `tune_waiting_kernel`.
class KernelTuning {
public:
  KernelTuning(TritonProgram& program, Session& session, TritonTarget& target,
               const MeasuringOptions& options, SweepPlan plan)
      : program_(program), session_(session), target_(target), options_(options), plan_(std::move(plan)) {}

  // Returns the winner's config; none if an error has been logged.
  std::optional<size_t> run(size_t leaders, double start_of_command) {
    if (!target_.base()) with_benchmark([&](const PreparedBenchmark& prepared) { choose_base(prepared); });
    std::optional<size_t> winner;
    if (!target_.base()) return winner;
    with_benchmark([&](const PreparedBenchmark& prepared) {
      const bool has_work = !is_settled(prepared, start_of_command, leaders);
      if (has_work) search(prepared, leaders);
      winner = conclude(prepared, has_work);
    });
    return winner;
  }

private:
  static const WorkloadResults& results_of(const PreparedBenchmark& prepared) {
    return prepared.recorder.workloads().front();
  }
  std::string label_of(const PreparedBenchmark& prepared, size_t config) const {
    return prepared.space().label(target_.variant_of(config));
  }

  void with_benchmark(const std::function<void(const PreparedBenchmark&)>& work) {
    session_.measure(program_.name, [&](const PreparedBenchmark& prepared, size_t /*models_to_come*/) {
      try {
        work(prepared);
      } catch (const ProgramLost& lost) {
        const std::string label = label_of(prepared, lost.config);
        record_failure(prepared, label, lost.has_timed_out ? Outcome::run_timeout : Outcome::run_failed,
                       lost.cause);
        log::error("{} {} ended the program: {}; that is recorded, and the same command goes on past it",
                   title_of(prepared.name(), results_of(prepared).workload().point), label, lost.cause);
        if (lost.has_timed_out) program_.kill();
      }
    });
  }

  static void record_failure(const PreparedBenchmark& prepared, const std::string& label, Outcome outcome,
                             const std::string& cause) {
    TrialRecord record{{.variant = label, .outcome = outcome, .message = cause}};
    prepared.recorder.place(0, results_of(prepared).workload().point, {}, record.trial);
    prepared.recorder.record(0, {std::move(record)});
  }

  // Whether a config has no result yet, or a failure that is to be tried again.
  bool is_open(const PreparedBenchmark& prepared, size_t config) const {
    const Attempts& attempts = results_of(prepared).as_case().attempts(label_of(prepared, config));
    if (config == target_.base() || attempts.empty()) return config != target_.base();
    return is_failure(latest_of(attempts).trial->outcome) && plan_.rules.retries_failed;
  }

  std::vector<size_t> open_listed_configs(const PreparedBenchmark& prepared) const {
    std::vector<size_t> configs;
    std::ranges::copy_if(program_.allowed, std::back_inserter(configs), [&](size_t config) {
      return config < program_.listed && is_open(prepared, config);
    });
    return configs;
  }

  void compile_ahead(const PreparedBenchmark& prepared) {
    const std::vector<size_t> configs = open_listed_configs(prepared);
    if (configs.size() > std::min(most_compiled_ahead, plan_.rules.most_variants) ||
        std::isfinite(plan_.deadline) || options_.jobs == 1)
      return;
    log::status_line(fmt::format("compiling {} configs of {}", configs.size(), program_.name));
    program_.compile(configs, options_.jobs);
  }

  Turn first_launch(const PreparedBenchmark& prepared, size_t config, bool is_base) {
    if (const std::string error = program_.compile({config}, 1).front(); !error.empty())
      throw TurnFailure(error);
    CardLock lock(prepared.cards.front().device);
    lock.lock();
    const double timeout =
        options_.run_timeout.value_or(is_base ? 10 * first_launch_seconds : first_launch_seconds);
    return program_.take_turn(config, is_base, 0, false, prepared.target.output_rules, timeout);
  }

  void choose_base(const PreparedBenchmark& prepared) {
    // The results of an earlier base, grid or tolerance mean nothing now.
    const auto has_attempts = [](const auto& entry) { return !entry.second.empty(); };
    const Case& stored = results_of(prepared).as_case();
    if (target_.has_outdated_results && std::ranges::any_of(stored.variants, has_attempts)) {
      session_.store().transaction([&] {
        Forgotten forgotten(session_.store());
        for (const auto& [label, attempts] : results_of(prepared).as_case().variants) {
          for (const auto& [sweep, trial] : attempts) forgotten.remove(*sweep, *trial);
        }
      });
      return with_benchmark([&](const PreparedBenchmark& afresh) { choose_base(afresh); });
    }
    compile_ahead(prepared);
    std::string cause = "each has failed before; see `tunedb status`, or give --retry-failed";
    for (const size_t config : program_.allowed) {
      if (!is_open(prepared, config)) continue;
      try {
        first_launch(prepared, config, true);
      } catch (const TurnFailure& failure) {
        record_failure(prepared, label_of(prepared, config), Outcome::run_failed, cause = failure.what());
        continue;
      }
      refuse_outvoted_base(prepared, config);
      return target_.set_base(config);
    }
    throw Error("no config of {} works: {}", program_.name, cause);
  }

  // Only the user can tell which is right, so neither is chosen.
  void refuse_outvoted_base(const PreparedBenchmark& prepared, size_t base) {
    constexpr size_t most_votes = 6;
    std::vector<size_t> dissenting;
    std::string example;
    for (const size_t config : open_listed_configs(prepared)) {
      if (config == base || dissenting.size() == most_votes) continue;
      try {
        first_launch(prepared, config, false);
        return;
      } catch (const TurnFailure& failure) {
        if (!failure.is_wrong_output) continue;
        dissenting.push_back(config);
        example = fmt::format("for {}, {}", label_of(prepared, config), failure.what());
      }
    }
    if (dissenting.size() < 2 || !program_.agree(dissenting, prepared.target.output_rules)) return;
    throw Error(
        "the first config of {}, {}, disagrees with the next {}, which agree with each other; {}. Mend it or "
        "take it out, or give --tolerance",
        program_.name, label_of(prepared, base), dissenting.size(), example);
  }

  // What another process of the same command has tuned stays as it is, so that all of them get one winner.
  bool is_settled(const PreparedBenchmark& prepared, double start_of_command, size_t leaders) const {
    const WorkloadResults& results = results_of(prepared);
    const Attempts& of_base = results.as_case().attempts(base_label);
    if (of_base.empty()) return false;
    if (latest_of(of_base).trial->finished > start_of_command) return true;
    const auto is_open_config = [&](size_t config) { return is_open(prepared, config); };
    const bool has_used_budget =
        results.as_case().variants.size() > plan_.rules.most_variants && !plan_.rules.retries_failed;
    if (!has_used_budget && std::ranges::any_of(program_.allowed, is_open_config)) return false;
    const std::optional<Winner> winner = winner_of(results.as_case(), every_state, {});
    return winner && (leaders == 0 || winner->is_verified || winner->standing.variant == base_label);
  }

  void search(const PreparedBenchmark& prepared, size_t leaders) {
    // A verified winner has settled the earlier configs, so only one that beats it is verified.
    const std::optional<Winner> earlier = winner_of(results_of(prepared).as_case(), every_state, {});
    if (earlier && earlier->is_verified) leaders = std::min<size_t>(leaders, 1);
    compile_ahead(prepared);
    const Turn of_base = first_launch(prepared, *target_.base(), true);
    const bool may_widen = of_base.checked == "base";
    if (!may_widen && program_.configs.size() > program_.listed)
      log::note("{} is not widened, because its output cannot be checked: {}", program_.name,
                of_base.check_note);
    std::set<Variant> allowed;
    for (const size_t config : program_.allowed) {
      if (config != target_.base() && (may_widen || config < program_.listed))
        allowed.insert(target_.variant_of(config));
    }
    if (allowed.empty()) plan_.strategy = nullptr;
    plan_.allows = [allowed](const Variant& variant) { return allowed.contains(variant); };
    // The kernel's own configs come before the further combinations.
    if (program_.configs.size() > program_.listed) {
      for (const size_t config : open_listed_configs(prepared))
        plan_.variants.push_back(target_.variant_of(config));
    }
    run_sweep(prepared, plan_, [](const WorkloadResults&, const VariantResult&) {});
    verify_leaders(prepared, leaders, plan_);
  }

  size_t conclude(const PreparedBenchmark& prepared, bool is_news) const {
    const WorkloadResults& results = results_of(prepared);
    Case allowed{results.as_case().sweep, results.workload().point};
    allowed.variants[std::string(base_label)] = results.as_case().attempts(base_label);
    for (const size_t config : program_.allowed) {
      const std::string label = label_of(prepared, config);
      if (results.as_case().variants.contains(label))
        allowed.variants[label] = results.as_case().attempts(label);
    }
    const std::optional<Winner> winner = winner_of(allowed, every_state, {});
    if (is_news) log::note("tunedb: {}", winner_sentence(allowed, results.baseline(), winner));
    for (const auto& [label, attempts] : allowed.variants) {
      if (!is_news || attempts.empty()) continue;
      if (const Trial& latest = *latest_of(attempts).trial;
          is_failure(latest.outcome) && !latest.check_note.empty())
        log::warn("{} {} is wrong: {}", program_.name, label, latest.message);
    }
    const std::optional<Variant> variant =
        winner ? prepared.space().variant(winner->standing.variant) : std::nullopt;
    return variant ? target_.config_of(*variant) : *target_.base();
  }

  TritonProgram& program_;
  Session& session_;
  TritonTarget& target_;
  const MeasuringOptions& options_;
  SweepPlan plan_;
};

// A session needs its target before the store can be read, which the target's making needs.
struct LaterTarget : Target {
  std::unique_ptr<TargetBenchmark> open(const std::string& benchmark) override {
    return made->open(benchmark);
  }
  std::optional<TritonTarget> made;
};

}  // namespace

void tune_waiting_kernel(const Context& context, SweepPlan plan, size_t leaders, double start_of_command) {
  const InterruptScope interrupts;
  TritonProgram program;
  if (!Regex(context.arguments.text("-R")).matches(program.name)) return TritonProgram::finish(std::nullopt);
  FileLock one_at_a_time(context.database().string() + ".triton-lock");
  one_at_a_time.lock("tunedb: waiting for another process, which is tuning");

  const MeasuringOptions options = measuring_options(context);
  // The program's threads compile a batch, so the scheduler asks for one at a time.
  MeasuringOptions of_scheduler = options;
  of_scheduler.batch = options.jobs == 1 ? 1 : std::min(256U, 4 * options.jobs);
  of_scheduler.jobs = 1;
  of_scheduler.devices = "all";
  LaterTarget target;
  Session session(target, context.database(), of_scheduler);
  session.store().describe_run(measuring_invocation_of(context));
  target.made.emplace(program, options, session.store().read(program.name));
  plan.deadline = monotonic_seconds() + context.arguments.seconds("--time-limit").value_or(INFINITY);
  const std::optional<size_t> winner =
      KernelTuning(program, session, *target.made, options, std::move(plan)).run(leaders, start_of_command);
  if (winner) TritonProgram::finish(winner);
}

}  // namespace tunedb::cli
