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

// Takes out the variants that the space's conditions, or these further ones, rule out. A variant may have
// been measured before its condition was written. A condition that does not fit the case is ignored, with a
// warning.
void keep_allowed(Case& one, const std::vector<std::string>& further);
inline void keep_allowed_by_source(Case& one) { keep_allowed(one, {}); }

}  // namespace tunedb
