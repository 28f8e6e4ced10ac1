#pragma once

#include <set>

#include "driver/engine/target.hpp"

namespace tunedb {

// Compares the machine code of two sides. Kernels are matched by their digests, since a variant's kernel has
// its selector in its name.
class CodeChanges {
public:
  // A variant is built for one workload, so a side that is one may lack kernels of the other.
  void add(const KernelDigests& ref, bool is_ref_whole, const KernelDigests& cmp, bool is_cmp_whole);
  // Whether both have the same kernels for a card; none if either has no machine code for it.
  std::optional<bool> is_same_on(int architecture) const;
  // A sentence for each architecture.
  std::vector<std::string> describe(const std::string& benchmark) const;

private:
  std::map<std::string, std::set<std::string>> changed_;  // The kernels' names, by architecture.
};

}  // namespace tunedb
