#pragma once

#include <map>
#include <set>
#include <string>

#include "db/store.hpp"

namespace tunedb {

// One thing that a sweep's results were seen to depend on, with a digest of how it was. docs/schema.md
// describes the kinds. After an import, one thing may have several digests.
struct Dependency {
  std::string kind;
  std::string name;
  std::string digest;

  auto operator<=>(const Dependency&) const = default;
};
using Dependencies = std::set<Dependency>;

Dependencies read_dependencies(Store& store, int64_t sweep);
// The digest that a sweep has for one thing; empty if it has none.
std::string digest_of_dependency(Store& store, int64_t sweep, const std::string& kind,
                                 const std::string& name);
// Those of any file, by the id of their sweep. Only a tunedb database has any.
std::map<int64_t, Dependencies> read_dependencies(const fs::path& file, const OnDamage& on_damage);

// Adds to those that the sweep has, as when the results of several shards are merged.
void add_dependencies(Store& store, int64_t sweep, const Dependencies& dependencies);
// As `add_dependencies`, but each replaces any other digest of the same thing.
void update_dependencies(Store& store, int64_t sweep, const Dependencies& dependencies);

}  // namespace tunedb
