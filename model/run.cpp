#include "model/run.hpp"

#include <algorithm>

namespace tunedb {

bool Commit::is(std::string_view other_hash) const {
  constexpr size_t fewest_digits = 7;
  if (!is_exact()) return false;
  if (std::min(hash.size(), other_hash.size()) < fewest_digits) return hash == other_hash;
  return hash.starts_with(other_hash) || other_hash.starts_with(hash);
}

std::string Commit::name() const { return has_edits ? hash + std::string(edits_mark) : hash; }

std::string Commit::short_name() const { return Commit{hash.substr(0, 10), has_edits}.name(); }

}  // namespace tunedb
