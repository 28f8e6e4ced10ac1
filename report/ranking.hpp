#pragma once

#include "analysis/importance.hpp"
#include "report/query.hpp"

namespace tunedb {

// How many variants a ranking shows, and the level of `--alpha`.
struct RankingOptions {
  size_t top = 7;
  double alpha = 1;
};

// `analyze`: the best variants of each case.
void write_ranking(const Query& query, const RankingOptions& options, Output& out);
void write_ranking(const Case& one, const StateFilter& filter, const RankingOptions& options, Output& out);

// The least, mean and greatest speedup. People see them only where there are several.
const std::vector<Column>& spread_columns();
Row spread_cells(const Score& score, const Baseline& baseline);

// How much of a case's space has been tried.
struct Coverage {
  size_t measured = 0;
  size_t failed = 0;
  size_t incomplete = 0;  // These are among the measured ones, but are not ranked.
  Cell total;             // The number of variants in the space; empty if the ranges are not recorded.
  double share = unknown;
};

// Works out coverages. Counting a space can take long, so it remembers the last one.
class CoverageCounter {
public:
  // `space_size` gives the digits of the number of variants.
  explicit CoverageCounter(std::function<std::string(const Space&)> space_size)
      : space_size_(std::move(space_size)) {}
  Coverage of(const Case& one, const StateFilter& filter);

private:
  std::function<std::string(const Space&)> space_size_;
  std::optional<std::pair<Space, std::string>> last_counted_;
};

// `analyze --coverage`.
void write_coverage(const Query& query, CoverageCounter counter, Output& out);
// Which parameters matter. The variants that a search dropped count too.
std::vector<ParameterImportance> importance_in(const Case& one, const Baseline& baseline);
// `analyze --importance`.
void write_importance(const Query& query, Output& out);
// `analyze --list-benches`.
void write_benchmarks(const Query& query, Output& out);

}  // namespace tunedb
