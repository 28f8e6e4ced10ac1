#include "report/reports.hpp"

#include <fmt/chrono.h>

#include <nlohmann/json.hpp>

#include "util/interrupt.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

using Json = nlohmann::ordered_json;
constexpr double milliseconds = 1000;

const char* invalidity_of(const VariantResult& standing, const Trial& latest) {
  if (standing.is_ranked()) return "correct";
  switch (standing.outcome) {
    case Outcome::build_failed:
      return "compile";
    case Outcome::build_timeout:
    case Outcome::run_timeout:
      return "timeout";
    case Outcome::run_failed:
      return contains(latest.message, "differs from the reference") ? "correctness" : "runtime";
    default:
      return "constraints";
  }
}

Json result_of(const Case& one, const Baseline& baseline, const VariantResult& standing) {
  const Attempts& attempts = one.attempts(standing.variant);
  const Trial& latest = *latest_of(attempts).trial;
  Json result = {{"configuration", Json::object()},
                 {"times", Json::object()},
                 {"invalidity", invalidity_of(standing, latest)},
                 {"correctness", standing.is_ranked() ? 1 : 0},
                 {"measurements", Json::array()},
                 {"objectives", {"score"}}};
  for (const auto& [name, value] : one.values_in(standing.variant))
    result["configuration"][name] = std::visit([](const auto& typed) { return Json(typed); }, value);
  if (latest.finished > 0 && latest.finished < 1e11) {
    result["timestamp"] = fmt::format("{:%FT%TZ}", fmt::gmtime(static_cast<time_t>(latest.finished)));
  }
  if (known(attempts.front().trial->build_time))
    result["times"]["compilation_time"] = attempts.front().trial->build_time * milliseconds;
  if (standing.is_ranked()) {
    double sum = 0;
    for (const Speedup& state : baseline.speedups(attempts)) {
      result["times"]["runtimes"].push_back(state.time * milliseconds);
      sum += state.time * milliseconds;
    }
    result["measurements"] = {
        {{"name", "time"}, {"value", sum / static_cast<double>(baseline.states().size())}, {"unit", "ms"}},
        {{"name", "score"}, {"value", standing.score}, {"unit", ""}}};
  }
  const Sweep& sweep = *one.sweep;
  result.update({{"benchmark", sweep.benchmark},
                 {"workload", describe(one.workload)},
                 {"variant", standing.variant},
                 {"device", sweep.device.name},
                 {"revision", sweep.label},
                 {"toolkit", sweep.toolkit}});
  return result;
}

}  // namespace

size_t write_t4(const Query& query, const fs::path& output) {
  std::string results;
  size_t count = 0;
  query.for_each_case([&](const Case& one) {
    throw_if_interrupted();
    const Baseline baseline(one, states_in(query.selection));
    for (const VariantResult& standing : rank(one, baseline)) {
      if (standing.variant == base_label) continue;
      results += (count++ == 0 ? "\n" : ",\n") +
                 result_of(one, baseline, standing).dump(-1, ' ', false, Json::error_handler_t::replace);
    }
  });
  if (count == 0)
    throw Error("T4 holds configurations, and there are no variants; use --layout cccl for base alone");
  StagedFile staged(output);
  write_file(
      staged.path(),
      R"({"schema_version":"1.0.0","metadata":{"timeunit":"milliseconds"},"results":[)" + results + "\n]}\n");
  staged.commit();
  return count;
}

}  // namespace tunedb
