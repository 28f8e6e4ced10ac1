#pragma once

#include <list>
#include <optional>

#include "driver/engine/compiler.hpp"
#include "driver/targets/cmake/batch/batcher.hpp"
#include "driver/targets/cmake/ptxas_report.hpp"
#include "util/files.hpp"

namespace tunedb {

// The executable of one variant or of a batch, in a folder that is removed with it.
struct BuiltProgram : Artifact {
  std::unique_ptr<TemporaryDirectory> folder;
  fs::path executable;
  bool is_batch = false;
  // A batch may also hold a copy of base, which can then take turns in the same process.
  std::optional<size_t> place_of_base;
  std::vector<PtxasReport> kernels;  // Those of each place; a single variant has place 0.
  std::vector<NamedValues> values;   // Likewise. Base's copy has none.

  // Null for base.
  static const BuiltProgram* of(const Runnable& runnable) {
    return static_cast<const BuiltProgram*>(runnable.artifact.get());
  }
};

// Builds a benchmark's variants with the build directory's own commands, many to a compile where it can. When
// a batch fails, it finds the variants at fault and compiles the rest again.
class VariantCompiler : public Compiler {
public:
  // `description` must outlive it.
  VariantCompiler(BuildDirectory& directory, Builder& builder, ProcessPool& pool, const Sweep& description,
                  bool is_for_cpu, bool harness_knows_batches);
  ~VariantCompiler() override;

  double base_build_time() override { return builder_.base_build_time(); }
  bool builds_side_by_side() override { return builder_.builds_side_by_side(); }
  bool can_batch() override;
  bool try_start(const BuildRequest& request, OnBuilt on_built) override;
  void cancel_all() override;

  // Builds each variant alone from now on, and says once why.
  void stop_batching(const std::string& reason);

private:
  struct Build;
  // Indices into the variants of a request.
  using Members = std::vector<size_t>;

  void go_on(Build& build);
  void compile_alone(Build& build, size_t member);
  void compile_together(Build& build, const Members& members);
  void start(Build& build, Command command, const std::shared_ptr<BuiltProgram>& program,
             const Members& members, std::function<void(const Exit&)> on_exit);
  void batch_failed(Build& build, const Members& members, const std::vector<MemberMacros>& macros,
                    std::optional<size_t> place_of_base, const Exit& exit);
  void settle_doubts(Build& build, size_t member, const std::string& error_in_batch);

  BuildDirectory& directory_;
  Builder& builder_;
  ProcessPool& pool_;
  const Sweep& description_;
  bool is_for_cpu_;
  bool harness_knows_batches_;
  std::optional<Batcher> batcher_;
  bool has_stopped_batching_ = false;
  // The errors, without their numbers, that a variant had both in a batch and alone.
  std::set<std::string> confirmed_errors_;
  std::list<Build> builds_;
};

}  // namespace tunedb
