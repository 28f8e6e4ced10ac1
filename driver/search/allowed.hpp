#pragma once

#include "analysis/case.hpp"
#include "driver/search/domain.hpp"
#include "model/condition.hpp"

// Applying a space's conditions, to the variants that may be tried and to those that were.
namespace tunedb {

// The variants of a space that its own conditions and these further ones allow.
Domain allowed_variants(const Space& space, const std::vector<std::string>& further = {});
// Counts a domain's variants. Of a domain that is too large to go through, it counts all combinations.
double count_variants(const Domain& domain);
// The same count in digits, which are exact for any space.
std::string allowed_size(const Space& space);

// Takes out the variants that are not declared now, or that these further conditions rule out. Of a workload
// that is no longer declared, none is left. A condition that does not fit the case is ignored, with a
// warning.
void keep_allowed(Case& one, const std::vector<std::string>& further);
// Makes a case what a plain `best` ranks: it keeps the allowed variants, and has the stored goal.
void prepare_for_ranking(Case& one);

}  // namespace tunedb
