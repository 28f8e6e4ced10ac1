#pragma once

#include "driver/targets/cmake/source_tree.hpp"
#include "util/error.hpp"

// A batch is one source file that holds many variants. The files that depend on the variant are repeated,
// each time in a namespace of its own, and all other headers are included once before them. docs/fast-loop.md
// has the method.
namespace tunedb {

// Says why a benchmark's variants must be built one to a compile.
class NotBatchable : public Error {
public:
  using Error::Error;
};

// How a source is taken apart into what is repeated and what is shared.
struct BatchPlan {
  enum class Framework { harness, nvbench };
  // These stand in the texts below for what differs from variant to variant, or is generated.
  static constexpr std::string_view tag_mark = "\x01";
  static constexpr std::string_view before_shared_mark = "\x02";
  static constexpr std::string_view after_shared_mark = "\x03";

  Framework framework = Framework::harness;
  // The repeated files' directives alone, which include the shared headers as a single build would.
  std::string skeleton;
  // The repeated files, without the includes of shared headers.
  std::string body;
  // Every macro that the body defines or undefines.
  std::set<std::string> macros;
  // The macros that depend on the variant and are defined when some shared header is included. No shared
  // header may use one.
  std::set<std::string> tuned_macros;
  // The namespaces that the body opens, as in "a::b", each with those around it.
  std::set<std::string> namespaces;
  // The project's own files, which were all examined.
  std::set<fs::path> project_files;
  bool defines_nvbench_main = false;
};

// `macros` are those that tunedb defines differently for each variant. Throws NotBatchable.
BatchPlan plan_batch(const SourceTree& tree, const std::set<std::string>& macros);

// Throws NotBatchable if a header that was not examined names one of the plan's tuned macros.
void require_untuned_header(const BatchPlan& plan, const fs::path& header);

}  // namespace tunedb
