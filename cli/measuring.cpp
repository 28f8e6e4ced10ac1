#include "cli/measuring.hpp"

#include <algorithm>

#include "driver/search/allowed.hpp"
#include "driver/targets/cmake/registry.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/parallel.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb::cli {
namespace {

void refuse_reserved_arguments(const std::vector<std::string>& passed_on) {
  for (const std::string_view flag :
       {"-a", "--axis", "-b", "--benchmark", "-d", "--device", "--devices", "--jsonbin"}) {
    if (!contains(passed_on, flag)) continue;
    throw UsageError("tunedb gives the benchmark its {} itself; put -a, -b and --devices before the --",
                     flag);
  }
  for (const std::string_view setting : {"--lock-gpu-clocks", "--lgc", "--persistence-mode", "--pm"}) {
    if (!contains(passed_on, setting)) continue;
    throw UsageError("with {}, NVBench changes the card and measures nothing; do that once, before tunedb",
                     setting);
  }
}

std::optional<double> tolerance_of(const Arguments& arguments) {
  if (!arguments.has("--tolerance")) return std::nullopt;
  const std::string text = arguments.text("--tolerance");
  const double tolerance = text == "none" ? INFINITY : parse_real(text).value_or(-1);
  if (!(tolerance >= 0))
    throw UsageError("--tolerance cannot be '{}'; give a number such as 1e-2, or none", one_line(text));
  return tolerance;
}

Shard shard_of(const Arguments& arguments) {
  const size_t count = arguments.count("--num-shards").value_or(1);
  if (count > 1 && !arguments.has("--run-shard"))
    log::warn("this does only shard 0 of {}; --run-shard names each of the others", count);
  return {arguments.count("--run-shard", 0, count - 1).value_or(0), count};
}

}  // namespace

Flag p0_flag() { return {"-P0", "", "Only CCCL's priority benchmarks, with their usual types"}; }

Flag file_flag() {
  return {"-f,--file", "FILE", "A manifest or a Python file (default: tunedb.toml, if there is one)"};
}

Flags measuring_flags() {
  return selection_flags() +
         Flags{
             file_flag(),
             {"--strict", "", "Stop at an axis, value or sub-benchmark that a benchmark lacks"},
             {"-j,--jobs", "N", "Builds at once (default: one for each core, at most 16)"},
             {"--devices", "0,1|all", "The cards to measure on (default: the first)"},
             {"--batch-times", "", "Let NVBench also time launches back to back, and score those times too"},
             {"--tolerance", "X|none", "How far floats may differ from base's (default: by their type)"},
             {"--build-timeout", "SECONDS", "For a variant (default: 10 times base's time, at least 60)"},
             {"--run-timeout", "SECONDS", "For one process (default: 50 times base's time, at least 10)"}} +
         format_flags() + place_flags();
}

Flags sweeping_flags() {
  return Flags{{"--max-variants", "N", "For each benchmark and workload, stored ones included"},
               {"--time-limit", "TIME", "Such as 90m or 2h, shared among benchmarks and workloads"},
               {"--batch", "N", "Variants to a compile; 1 builds each alone (default: tunedb chooses)"},
               where_flag(),
               {"--seed", "N", "Of the order in which variants are tried (default: 0)"},
               {"--retry-failed", "", "Try the variants that failed again"},
               {"--largest-only", "", "Only the largest Elements"},
               p0_flag(),
               {"--num-shards", "N", "Split the work into this many parts"},
               {"--run-shard", "I", "Do this part, counted from 0"},
               {"--recheck-base", "TIME", "The longest time between two turns of base (default: 15m)"},
               {"-l,--list-benches", "", "Only list the benchmarks"}} +
         storing_flags() + measuring_flags();
}

std::vector<std::string> chosen_benchmarks(const Context& context, const BenchmarkList& registry) {
  std::vector<std::string> names = context.selection().benchmarks_among(registry.benchmarks());
  if (context.arguments.has("-P0")) std::erase_if(names, std::not_fn(is_p0_benchmark));
  if (names.empty()) throw Error("none of those benchmarks is among CCCL's priority ones; leave out -P0");
  return names;
}

MeasuringOptions measuring_options(const Context& context) {
  // Each nvcc may take a gigabyte or two.
  constexpr unsigned most_jobs_by_default = 16;
  const Arguments& arguments = context.arguments;
  refuse_reserved_arguments(arguments.passed_on);
  std::vector<std::string> status = {"tunedb", "status", "--variant", "base"};
  for (const char* place : {"-C", "--db"}) {
    if (arguments.has(place)) status.insert(status.end(), {place, arguments.text(place)});
  }
  MeasuringOptions options;
  options.jobs = static_cast<unsigned>(
      arguments.count("--jobs", 1, 256).value_or(std::min(usable_cores(), most_jobs_by_default)));
  options.batch = arguments.count("--batch", 1, 256);
  options.wants_batch_times = arguments.has("--batch-times");
  options.devices = arguments.text("--devices");
  options.benchmark_arguments = arguments.passed_on;
  options.build_timeout = arguments.seconds("--build-timeout");
  options.run_timeout = arguments.seconds("--run-timeout");
  options.recheck_interval = arguments.seconds("--recheck-base").value_or(options.recheck_interval);
  options.log_of_base = shell_command(status);
  options.revision = told_revision(context);
  options.tolerance = tolerance_of(arguments);
  options.goal = goal_of(arguments);
  options.narrowing = {context.selection(), arguments.has("--largest-only"), arguments.has("-P0"),
                       arguments.has("--strict")};
  return options;
}

StrategyMaker chosen_strategy(const Arguments& arguments) {
  return arguments.choice("--strategy", {"guided", "random"}) == "guided" ? guided_strategy : random_strategy;
}

Case allowed_part_of(const WorkloadResults& results, const SweepPlan& plan) {
  Case allowed = results.as_case();
  // `run` measures by time alone, but its ranking must agree with that of `analyze`.
  if (!plan.is_search) allowed.goal = allowed.stored_goal();
  keep_allowed(allowed, plan.conditions);
  return allowed;
}

void write_ranking(const WorkloadResults& results, const SweepPlan& plan, const RankingOptions& options,
                   Output& out) {
  write_ranking(allowed_part_of(results, plan), results.wanted_states(), options, out);
}

SweepCommand::SweepCommand(const Context& context, SweepPlan plan)
    : context_(context),
      plan_(std::move(plan)),
      options_(measuring_options(context)),
      end_(monotonic_seconds() + context.arguments.seconds("--time-limit").value_or(INFINITY)),
      place_(target_place(context)),
      listed_(place_.list()),
      benchmarks_(chosen_benchmarks(context, *listed_)) {
  const Arguments& arguments = context.arguments;
  for (const std::string_view once : {"--profile", "--run-once"}) {
    if (contains(arguments.passed_on, once))
      log::warn("with {}, each state gets one cold sample, which later runs reuse; give it a --db of its own",
                once);
  }
  options_.builds_base_on_demand = true;
  if (plan_.is_search) options_.goal_flags = goal_flags_of(arguments);
  plan_.seed = arguments.count("--seed", 0, INT64_MAX).value_or(0);
  plan_.shard = shard_of(arguments);
  plan_.rules.retries_failed = arguments.has("--retry-failed");
  plan_.rules.has_given_tolerance = options_.tolerance.has_value();
  plan_.rules.most_variants = arguments.count("--max-variants", 0).value_or(plan_.rules.most_variants);
  keep_those_with_named_variants(arguments, *listed_, benchmarks_);
  check_conditions(arguments, *listed_, benchmarks_);
}

void SweepCommand::measure(const std::function<void(const PreparedBenchmark&, const SweepPlan&)>& work,
                           const std::function<void(const std::string&, bool)>& on_done) {
  const bool is_base_only = plan_.strategy == nullptr && !context_.arguments.has("--variant");
  options_.builds_variants = !is_base_only;
  // Variants are shared out within a benchmark, and benchmarks without any as a whole.
  size_t position = 0;
  std::erase_if(benchmarks_, [&](const std::string& benchmark) {
    return plan_.shard.count > 1 && (is_base_only || listed_->space(benchmark).parameters.empty()) &&
           !plan_.shard.takes(position++);
  });

  const InterruptScope interrupts;
  const std::unique_ptr<Target> target = place_.open(options_);
  Session session(*target, context_.database(), options_);
  session.store().describe_run(measuring_invocation_of(context_));
  for (size_t i = 0; i < benchmarks_.size(); ++i) {
    if (monotonic_seconds() >= end_)
      return log::warn("the time limit leaves out {} and what follows it", benchmarks_[i]);
    const size_t ahead = std::min<size_t>(options_.jobs, benchmarks_.size() - i);
    const size_t errors_before = log::error_count();
    try {
      const TimeLimitScope limit(end_);
      if (is_base_only && ahead > 1 && i % options_.jobs == 0)
        target->build_ahead(std::span(benchmarks_).subspan(i, ahead));
      session.measure(benchmarks_[i], [&](const PreparedBenchmark& prepared, size_t models_to_come) {
        SweepPlan plan = plan_;
        plan.conditions = conditions_for(context_.arguments, prepared.space());
        plan.variants = named_variants(context_.arguments, prepared.space());
        const double now = monotonic_seconds();
        plan.deadline =
            now + (end_ - now) / static_cast<double>((benchmarks_.size() - i) * (models_to_come + 1));
        work(prepared, plan);
      });
    } catch (const TimeIsUp&) {
      return log::warn("the time was up while {} was being built; the same command goes on", benchmarks_[i]);
    }
    if (on_done) on_done(benchmarks_[i], log::error_count() == errors_before);
  }
  if (!benchmarks_.empty() && !session.has_found_states() && log::error_count() == 0) {
    throw Error("-b and -a leave no state to measure; widen them");
  }
}

int list_benchmarks(Context& context) {
  Output& out = context.output();
  const std::unique_ptr<BenchmarkList> listed = target_place(context).list();
  out.columns({{"benchmark", "Benchmark"},
               {"variants", "Variants", Style::count},
               {"ranges", "Ranges"},
               {"where", "Where"}});
  for (const std::string& benchmark : chosen_benchmarks(context, *listed)) {
    try {
      const Space space = listed->space(benchmark);
      std::vector<std::string> ranges =
          mapped(space.parameters, [](const Parameter& r) { return r.label + '=' + r.values_text(); });
      out.row({benchmark, Digits{allowed_size(space)}, join(ranges, " "), join(space.conditions, "; ")});
    } catch (const Error& error) {
      log::error("{}", error.what());
    }
  }
  return 0;
}

CommandSpec list_command() {
  return {.name = "list",
          .summary = "List the benchmarks with their ranges and numbers of variants, building nothing",
          .flags = selection_flags() + Flags{file_flag(), p0_flag()} + format_flags() + place_flags(),
          .examples = {"tunedb list -R '.*histogram'"},
          .run = list_benchmarks};
}

}  // namespace tunedb::cli
