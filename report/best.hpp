#pragma once

#include <functional>

#include "analysis/winner.hpp"
#include "report/query.hpp"

namespace tunedb {

// `best`: the winner of each case, as a table.
void write_winners(const Query& query, const WinnerRules& rules, Output& out);
// Visits the same winners, for text that is pasted into source code. Throws Error if there is none.
void for_each_winner_to_paste(const Query& query, const WinnerRules& rules,
                              const std::function<void(const Case&, const Winner&)>& visit);

}  // namespace tunedb
