#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "driver/search/allowed.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb::cli {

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
      std::vector<std::string> ranges;
      ranges.reserve(space.parameters.size());
      for (const Parameter& r : space.parameters) ranges.push_back(r.label + '=' + r.values_text());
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
