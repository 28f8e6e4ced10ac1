#include "driver/targets/command/command_inputs.hpp"

#include "driver/inputs/environment.hpp"
#include "driver/targets/declared/source_files.hpp"
#include "util/shell.hpp"

namespace tunedb {

void add_known_inputs(const CommandBenchmark& benchmark, const std::vector<std::string>& arguments,
                      DependencyTracker& dependencies) {
  dependencies.add_setting("the build command", benchmark.build);
  dependencies.add_setting("the run command",
                           fmt::format("{} {}", static_cast<int>(benchmark.protocol), benchmark.run));
  dependencies.add_setting("the check command", benchmark.check);
  if (!benchmark.prepare.empty()) dependencies.add_setting("the prepare command", benchmark.prepare);
  if (!benchmark.outputs.empty())
    dependencies.add_setting("the list of outputs", shell_command(benchmark.outputs));
  for (const MetricPattern& metric : benchmark.metrics)
    dependencies.add_setting("metrics." + metric.name, fmt::format("{} {}", metric.scale, metric.pattern));
  dependencies.add_arguments(arguments);
  // A program of the user's may mean something else by a flag such as --timeout.
  if (benchmark.protocol == Protocol::plain)
    dependencies.add_condition("a flag after --", shell_command(arguments));

  const std::string commands =
      shell_command({benchmark.build, benchmark.prepare, benchmark.run, benchmark.check});
  std::set<std::string> variables = variables_named_in(commands);
  if (!benchmark.build.empty()) {
    variables.merge(compiler_variables());
    variables.insert({"CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS"});
  }
  dependencies.add_variables(variables, commands);
  add_declared_inputs(benchmark, dependencies);
}

}  // namespace tunedb
