#pragma once

#include <set>

#include "query/context.hpp"
#include "report/compare_report.hpp"

namespace tunedb::query {

Flags gate_flags();

// Turns a comparison into an exit code, as `--fail-on` asks, and into the file of `--summary`.
class Gate {
public:
  // Throws Error.
  explicit Gate(const Context& context);

  // Also writes the summary, and says what tripped the gate, if anything did.
  int exit_code(const CompareReport& report) const;

private:
  std::set<Objection> refused_;
  fs::path summary_file_;
};

}  // namespace tunedb::query
