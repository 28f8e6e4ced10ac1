#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "analysis/winner.hpp"
#include "report/query.hpp"

namespace tunedb {

// `best`: the winner of each case, as a table.
void write_winners(const Query& query, const WinnerRules& rules, Output& out);
// Visits the same winners, for text that is pasted into source code. Throws Error if there is none.
void for_each_winner_to_paste(const Query& query, const WinnerRules& rules,
                              const std::function<void(const Case&, const Winner&)>& visit);

// Writes the line that CUB's maintainers put above a policy.
void write_winner_comments(const Query& query, const WinnerRules& rules, std::ostream& out);

// Writes #defines whose names end in `suffix_parts`, of which `benchmark`, `workload` and `device` exist. The
// names depend neither on who wins nor on other results. Throws Error if two winners would share them.
void write_winner_header(const Query& query, const WinnerRules& rules,
                         const std::vector<std::string>& suffix_parts, std::ostream& out);

// The part of that header for one case. Throws Error if its macros are not recorded, or cannot hold a value.
std::string header_of(const Case& one, const VariantResult& winner, const StateFilter& filter,
                      const std::string& suffix = "");

// CCCL's usual comment above a tuning: the label, the score, and the least, mean and greatest speedup.
std::string score_comment(const VariantResult& s);

}  // namespace tunedb
