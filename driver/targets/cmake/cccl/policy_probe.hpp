#pragma once

#include "driver/processes/line_process.hpp"
#include "driver/targets/cmake/build_directory.hpp"
#include "model/sweep.hpp"

namespace tunedb {

// A policy that a benchmark gives CUB, and the one that CUB would have used, each as CUB prints it.
struct PolicyPair {
  std::string tuned;
  std::string shipped;
};

// A CUB benchmark that has been compiled to tell its policies. policy_probe.cuh describes how.
class PolicyProbe {
public:
  // The macros of the `adjustable` parameters can be given other values afterwards. `sweep` holds the
  // benchmark's name, space and axes. Throws Error if it does not compile.
  PolicyProbe(BuildDirectory& directory, const Sweep& sweep, const Point& workload, const Variant& variant,
              const std::set<size_t>& adjustable = {});

  // It is empty if the benchmark gives CUB no selector in a way that is known.
  std::vector<PolicyPair> policies(int architecture);
  // Two variants that differ only in adjustable parameters are the same program if this text is the same. It
  // is empty if there is no policy.
  std::string key_of(const Variant& variant, int architecture);

private:
  const Space& space_;
  Variant compiled_;
  std::set<size_t> adjustable_;
  std::unique_ptr<TemporaryDirectory> folder_;
  std::optional<LineProcess> process_;
};

// Tells which variants of a benchmark have equal policies, and so need be built only once.
class EqualPolicies {
public:
  EqualPolicies(BuildDirectory& directory, const Sweep& description, int architecture);

  // As TargetBenchmark::program_key.
  std::string key_of(const Point& workload, const Variant& variant);

private:
  BuildDirectory& directory_;
  const Sweep& description_;
  int architecture_;
  std::set<size_t> adjustable_;
  // There is one for each workload and each combination of the other parameters. It is null if it failed.
  std::map<std::string, std::unique_ptr<PolicyProbe>> probes_;
};

}  // namespace tunedb
