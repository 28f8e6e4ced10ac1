#pragma once

#include "analysis/pareto.hpp"
#include "analysis/speed_of_light.hpp"
#include "report/query.hpp"

// The reports that need no types of their own. Each is in the file of its name.
namespace tunedb {

// `distribution`: a row for each measurement. People also get histograms, if at most `most_in_detail` are
// chosen.
void write_distributions(const Query& query, size_t most_in_detail, Output& out);

// `analyze -o`: CCCL's dump, a JSON file for each state with every ranked variant's samples. `files` are
// those that the query reads, which tell the rows apart. Returns the number of files written.
size_t write_dump(const Query& query, const std::vector<std::string>& files, const fs::path& folder);

// `analyze --pareto`: the variants of each case that no other beats by both objectives.
void write_pareto_fronts(const Query& query, const ObjectivePair& objectives, Output& out);

// `speedup`: the `top` variants of each sub-benchmark,
void write_subbench_speedups(const Query& query, size_t top, Output& out);
// or each state of the `top` variants of each case.
void write_state_speedups(const Query& query, size_t top, Output& out);

// What `sol` shows.
struct SolOptions {
  bool verbose = false;
  bool box = false;     // with quartiles
  bool states = false;  // each state, of every size
};

// Throws Error if nothing has a bandwidth.
SpeedOfLight speed_of_light(const Query& query, const SolOptions& options);
void write_sol(const SpeedOfLight& sol, const SolOptions& options, Output& out);

// Writes the AutoTuning Association's results format, with a result for each variant and case. Returns their
// number.
size_t write_t4(const Query& query, const fs::path& output);

}  // namespace tunedb
