#include "cli/commands.hpp"
#include "driver/places/bundled.hpp"
#include "driver/targets/cmake/registry.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb::cli {
namespace {

int init(Context& context) {
  const Arguments& arguments = context.arguments;
  if (arguments.operands.size() != 1)
    throw UsageError("init needs one directory to make, as in `tunedb init sweep`");
  const fs::path directory = context.path(arguments.operands.front());
  if (arguments.has("--example")) {
    if (!arguments.passed_on.empty())
      throw UsageError("an example takes no arguments for CMake; leave them out");
    copy_example(arguments.text("--example"), directory);
    log::note("copied the example to {}; its README.md says how to run it", directory.string());
    return 0;
  }
  if (fs::exists(directory / "CMakeLists.txt")) {
    throw Error(
        "{} holds a project's sources; name a new directory, or to tune your own kernel, configure it with "
        "CMake",
        directory.string());
  }
  const InterruptScope interrupts;
  configure_bundled(directory, arguments.passed_on);
  const Registry registry(directory);
  if (registry.toolkit == "none")
    log::note("no CUDA toolkit is in use, so there are only the CPU benchmarks");
  log::note("configured {}; see them with `tunedb list -C {}`",
            count_of(registry.benchmarks().size(), "benchmark"), shell_quote(directory.string()));
  return 0;
}

}  // namespace

CommandSpec init_command() {
  return {.name = "init",
          .operands = "DIR",
          .summary =
              "Copy an example, or configure a build directory of the bundled benchmarks with CMake's "
              "arguments after --",
          .flags = {{"--example", "NAME",
                     "Copy this example: opencl, cupy, makefile, google-benchmark or dispatch"},
                    place_flags().front()},
          .examples = {"tunedb init --example opencl mine", "tunedb init sweep",
                       "tunedb init sweep -- -DCMAKE_CUDA_ARCHITECTURES=90"},
          .run = init,
          .passes_arguments_on = true};
}

}  // namespace tunedb::cli
