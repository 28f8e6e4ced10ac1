#pragma once

#include "analysis/dispatch/table.hpp"
#include "report/output.hpp"

namespace tunedb::dispatch {

// A row for each leaf of each device's rule. People also get the rules for other devices, the measured values
// around each limit, and a summary.
void write_rules(const Table& table, Output& out);
// A row for each state, with what the rule picks there.
void write_states(const Table& table, Output& out);

// A sentence that says whether a variant's output was checked, for a comment in emitted code.
std::string check_of(const Table& table, size_t variant);
// The values of a variant's parameters; there are none if base does not declare its own.
NamedValues parameters_of(const Table& table, size_t variant);

}  // namespace tunedb::dispatch
