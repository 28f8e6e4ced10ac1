#pragma once

#include <nlohmann/json_fwd.hpp>

#include "driver/engine/output_comparison.hpp"
#include "driver/engine/sampler.hpp"
#include "driver/targets/declared/declared_benchmark.hpp"

// The parts of the JSON that Python's workers and the hook in a Triton program both send.
namespace tunedb {

// A benchmark of a Python file.
struct PythonBenchmark : DeclaredBenchmark {
  std::optional<double> tolerance;
};

// Throws Error, which names the file and the line.
PythonBenchmark benchmark_from(const nlohmann::json& json, const std::string& file);
// A list of lists of a name and its value.
ListedRows rows_from(const nlohmann::json& json);
// Throws TurnFailure if the answer says that the output is wrong.
Turn turn_from(const nlohmann::json& answer, const OutputRules& rules);
// It is text or null, since JSON has no infinity.
nlohmann::json tolerance_json(const OutputRules& rules);

}  // namespace tunedb
