#pragma once

#include "report/grid.hpp"

namespace tunedb {

// A cell's text in the colour of its verdict, if it is one.
std::string with_verdict_colour(const std::string& text);

// Lays out a table that is too wide for a terminal as Markdown. It leaves out the bars, and wraps headings
// and long text. If that is not enough, the columns go into several tables whose rows are numbered.
std::string table_fitted_to(const Terminal& terminal, const std::vector<GridColumn>& grid);

}  // namespace tunedb
