#include "cli/cli.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "db/formats/profiler/counter_file.hpp"
#include "driver/policies/verify_run.hpp"
#include "driver/targets/cmake/cmake_target.hpp"
#include "driver/targets/cmake/profile_run.hpp"
#include "driver/targets/cmake/registry.hpp"
#include "query/plot_flags.hpp"
#include "report/roofline.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

// The commands that show rooflines: roofline and profile.
namespace tunedb::cli {
namespace {

Flags roofline_flags() {
  return Flags{{"--gpu", "NAME",
                "Whose ceilings: " + join(gpu_names(), ", ") + " (default: the profiled one's)"},
               {"--ceiling", "NAME=NUMBER",
                "Replace sms, ghz, issue, integer or load-store (GIPS), or l1, l2, dram or shared (GB/s)",
                true},
               {"--lower-ceilings", "", "Add the integer and the load/store ceiling"},
               {"--kernel", "REGEX", "Only kernels whose names match, from their start"}} +
         plot_flags();
}

RooflineOptions roofline_options(const Arguments& arguments) {
  return {{arguments.text("--gpu"), arguments.list("--ceiling")},
          Regex(arguments.text("--kernel")),
          arguments.has("--lower-ceilings")};
}

void print_rooflines(const Rooflines& rooflines, const RooflineOptions& options, Output& out, Plots& plots) {
  const std::vector<RooflineGroup> groups = rooflines.groups();
  write_rooflines(groups, options, out);
  if (plots.are_wanted()) plots.add(roofline_charts(groups, options));
  plots.write();
}

std::vector<double> kernel_times(const Arguments& arguments) {
  std::vector<double> times;
  for (const std::string& text : arguments.list("--time")) {
    const double seconds = parse_duration(text).value_or(0);
    // A bare number would be seconds elsewhere, but is most likely meant as milliseconds here.
    if (seconds <= 0 || parse_real(text))
      throw UsageError("--time cannot be '{}'; give a time with its unit, such as 12.5ms or 40us",
                       one_line(text));
    times.push_back(seconds);
  }
  return times;
}

void assign_times(const std::vector<double>& times, const std::vector<KernelCounters*>& kernels,
                  std::string_view noun) {
  if (times.empty()) return;
  if (times.size() != kernels.size()) {
    throw UsageError("--time is given {} for {}; give one for each, in their order",
                     count_of(times.size(), "time"), count_of(kernels.size(), noun));
  }
  for (size_t i = 0; i < times.size(); ++i) kernels[i]->metrics["duration"] = times[i];
}

// The times are those of the two-column files or, where there are none, of the kernels that have no time.
std::vector<KernelCounters> timed_kernels(std::vector<CounterFile> files, const std::vector<double>& times) {
  std::vector<KernelCounters*> untimed;
  for (CounterFile& file : files) {
    if (file.is_two_column) untimed.push_back(&file.kernels.front());
  }
  if (!untimed.empty()) {
    assign_times(times, untimed, "two-column file");
    return join_kernels(files);
  }
  std::vector<KernelCounters> kernels = join_kernels(files);
  for (KernelCounters& kernel : kernels) {
    if (!known(kernel.time())) untimed.push_back(&kernel);
  }
  assign_times(times, untimed, "untimed kernel");
  return kernels;
}

int show_roofline(Context& context) {
  const Arguments& arguments = context.arguments;
  const RooflineOptions options = roofline_options(arguments);
  const std::vector<double> times = kernel_times(arguments);
  const Selection selection = context.selection();
  const Origin origin = origin_of(context, "--revision");
  Plots plots(context);
  Output& out = context.output();
  Rooflines rooflines(options);
  std::vector<CounterFile> files;
  for (const std::string& file : context.files()) {
    if (is_database(file)) {
      rooflines.add_stored(file, selection, origin, arguments.list("--variant"));
    } else if (is_nsight_report(file) && has_program("ncu")) {
      files.push_back({file, Nsight("", false).counters_in(fs::absolute(file))});
    } else {
      files.push_back(read_counter_file(file));
    }
  }
  rooflines.add(timed_kernels(std::move(files), times));
  print_rooflines(rooflines, options, out, plots);
  return 0;
}

constexpr size_t usual_most_profiled_states = 16;

std::vector<Variant> variants_to_profile(const Arguments& arguments, const Space& space,
                                         const WorkloadResults& results) {
  if (arguments.has("--variant")) return named_variants(arguments, space);
  std::vector<Variant> best = leaders_in(results, 1);
  if (best.empty() && !space.parameters.empty())
    log::note("no variant is measured in these states, so only base is profiled; name one with --variant");
  return best;
}

int profile_variants(Context& context) {
  const Arguments& arguments = context.arguments;
  const RooflineOptions shown = roofline_options(arguments);
  MeasuringOptions options = measuring_options(context);
  options.goal_flags.emplace();  // The best variant is the best by the stored goal.
  const size_t most_states = arguments.count("--max-states").value_or(usual_most_profiled_states);
  const fs::path reports = arguments.has("--output-dir") ? context.path(arguments.text("--output-dir"))
                                                         : context.database().parent_path() / "profiles";
  Plots plots(context);
  Output& out = context.output();
  if (!target_place(context).file().empty())
    throw UsageError(
        "profile needs a build directory; for another program, run ncu yourself and `tunedb import` its "
        "export");
  const Registry registry = current_registry(context.directory());
  std::vector<std::string> benchmarks = chosen_benchmarks(context, registry);
  keep_those_with_named_variants(arguments, registry, benchmarks);
  const Nsight nsight(arguments.text("--ncu"), arguments.has("--full"));

  Rooflines rooflines(shown);
  bool has_profile = false;
  const auto on_profile = [&](const Sweep& sweep, const Profile& profile) {
    rooflines.add(sweep, profile);
    has_profile = true;
  };
  const InterruptScope interrupts;
  CmakeTarget target(context.directory(), options);
  Session session(target, context.database(), options);
  session.store().describe_run(measuring_invocation_of(context));
  for (const std::string& benchmark : benchmarks) {
    session.measure(benchmark, [&](const PreparedBenchmark& prepared, size_t /*models_to_come*/) {
      const auto choose = [&](const WorkloadResults& results) {
        return variants_to_profile(arguments, prepared.space(), results);
      };
      run_profiles(prepared, {nsight, session.store(), reports, most_states, choose, on_profile});
    });
  }
  if (!has_profile && log::error_count() > 0) return failed;
  if (!has_profile) throw Error("-b and -a leave no state to profile; widen them");
  print_rooflines(rooflines, shown, out, plots);
  return done;
}

}  // namespace

CommandSpec roofline_command() {
  return {
      .name = "roofline",
      .operands = "[FILE...]",
      .summary = "Show the instruction roofline of stored profiles, or of a profiler's reports or CSV files",
      .flags =
          Flags{{"--time", "TIME",
                 "The run time for each two-column file, or untimed kernel, in turn, such as 12.5ms", true},
                {"--variant", "LABEL", "Of stored profiles, only base's and this variant's", true}} +
          roofline_flags() + reading_flags(),
      .examples = {"tunedb roofline ncu.csv --plot roofline.svg",
                   "tunedb roofline forward.csv --time 12.5ms --gpu v100",
                   "tunedb roofline -R '.*histogram' --ceiling l2=5500"},
      .run = show_roofline};
}

CommandSpec profile_command() {
  return {
      .name = "profile",
      .summary = "Run base and a variant under Nsight Compute, keep the reports, and show their roofline",
      .flags = Flags{{"--variant", "LABEL", "The variant (default: each workload's best so far)", true},
                     {"--full", "", "Collect ncu's full set of sections, which takes longer"},
                     {"--ncu", "PROGRAM", "Nsight Compute's command line (default: ncu)"},
                     {"--output-dir", "DIR", "For the reports (default: profiles, beside the database)"},
                     {"--largest-only", "", "Only the largest Elements"},
                     {"--max-states", "N", "Refuse a benchmark with more states selected (default: 16)"}} +
               roofline_flags() + measuring_flags(),
      .examples =
          {"tunedb profile -R '.*histogram.even' -a SampleT=I8 -a Bins=128 --largest-only",
           "tunedb profile -R '.*reduce' -a T=F32 --variant ipt_8.tpb_256 --full --plot roofline.png"},
      .run = profile_variants,
      .passes_arguments_on = true};
}

}  // namespace tunedb::cli
