#include "cli/cli.hpp"
#include "cli/measuring.hpp"
#include "cli/profiling.hpp"
#include "driver/policies/leaders.hpp"
#include "driver/targets/cmake/cmake_target.hpp"
#include "driver/targets/cmake/profile_run.hpp"
#include "driver/targets/cmake/regenerate.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"

namespace tunedb::cli {
namespace {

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
