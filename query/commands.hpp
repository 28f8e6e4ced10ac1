#pragma once

#include "analysis/dispatch/table.hpp"
#include "driver/cluster/submission.hpp"
#include "query/context.hpp"
#include "report/output.hpp"

// The commands that only read results. The command line and the service both offer them.
namespace tunedb::query {

CommandSpec status_command();
CommandSpec show_command();
CommandSpec analyze_command();
CommandSpec speedup_command();
CommandSpec best_command();
CommandSpec dispatch_command();
CommandSpec compare_command();
CommandSpec history_command();
CommandSpec distribution_command();
CommandSpec sol_command();
CommandSpec runs_command();

// What --max-slowdown, --max-variants, --noise-floor and --by ask of a dispatch table.
dispatch::TableOptions table_options(const Arguments& arguments);
// Throws UsageError if the flags of `dispatch` contradict each other.
void check_dispatch_flags(const Arguments& arguments);
// The table of the query's cases among one benchmark's sweeps; none if base has no results.
std::optional<dispatch::Table> table_of(const Query& query, const std::vector<Sweep>& sweeps,
                                        const dispatch::TableOptions& options);

inline void write_shards(const Submission& submission, const std::vector<PartState>& states, Output& out) {
  out.heading("Shards in " + submission.folder().string());
  out.columns({{"part", "Part"}, {"job", "Job"}, {"state", "State"}, {"message", "Last line"}});
  for (const PartState& part : states) out.row({part.name, part.job, part.state, part.last_line});
}

}  // namespace tunedb::query
