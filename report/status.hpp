#pragma once

#include <array>

#include "report/query.hpp"

namespace tunedb {

// Why a variant has its outcome; empty if that is `ok`.
std::string message_of(const VariantResult& standing, const Attempts& attempts);

// The variants of one benchmark that failed, or stayed partial, for one cause.
struct FailureGroup {
  std::string benchmark;
  Outcome outcome = Outcome::run_failed;
  std::string example;  // The label of one of them.
  std::string cause;
  size_t count = 0;

  static std::vector<Column> columns();
  Row row() const { return {benchmark, std::string(name_of(outcome)), count_cell(count), example, cause}; }
};

// Groups failures whose messages differ only in their numbers.
class FailureCauses {
public:
  // A variant that did not fail is ignored.
  void add(const Case& one, const VariantResult& standing);
  std::vector<FailureGroup> groups() const;

private:
  std::map<std::array<std::string, 3>, FailureGroup> groups_;
};

// `status`: a row for each variant and workload. People get totals and the failures by cause, or the logs of
// the variants that the query names.
void write_status(const Query& query, Output& out);

}  // namespace tunedb
