#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "model/sweep.hpp"

namespace tunedb {

// What one compile made. Only the target that made it knows what it holds. Its files go with it.
class Artifact {
public:
  virtual ~Artifact() = default;
};

// One variant, ready to run. Without an artifact it stands for base.
struct Runnable {
  std::shared_ptr<const Artifact> artifact;
  size_t place = 0;  // Which of the artifact's variants it is.
};

// Variants of one workload that may share a compile.
struct BuildRequest {
  Point workload;
  std::vector<Variant> variants;
  double timeout = INFINITY;  // The limit for one variant that is built alone.
};

// What became of one variant of a request.
struct BuildResult {
  enum class Kind {
    built,
    failed,     // The variant itself does not compile.
    timed_out,  // It was built alone, and took longer than the limit.
    killed,     // The machine ended the compiler, which says nothing about the variant.
    unbatched,  // The source turned out not to be batchable, so the variant must be asked for again.
  };

  Kind kind = Kind::unbatched;
  Runnable runnable;
  double seconds = 0;  // Its share of the compiles that it took part in.
  size_t batch = 1;    // How many variants shared its last compile.
  std::string message;
  std::string log;
  double peak_memory = unknown;  // The bytes that this compile took as a whole.
};

// Builds a benchmark's variants: several go in, and an artifact or a failure comes out for each.
class Compiler {
public:
  using OnBuilt = std::function<void(std::vector<BuildResult>)>;

  virtual ~Compiler() = default;
  // Builds base once more if need be, because one that was already built would seem to take no time.
  virtual double base_build_time() = 0;
  virtual bool builds_side_by_side() = 0;
  // Whether a request may hold several variants. It can turn false at any time, and the compiler says why.
  virtual bool can_batch() = 0;
  // Returns false, and does nothing, while another process holds a lock that the build needs.
  virtual bool try_start(const BuildRequest& request, OnBuilt on_built) = 0;
  // Ends the builds under way without calling back.
  virtual void cancel_all() = 0;
};

}  // namespace tunedb
