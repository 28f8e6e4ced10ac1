#include "driver/targets/python/python_messages.hpp"

#include <nlohmann/json.hpp>

#include "util/text.hpp"

namespace tunedb {
namespace {

using Json = nlohmann::json;

Value value_from(const Json& json) {
  if (json.is_number_integer()) return json.get<int64_t>();
  if (json.is_number()) return json.get<double>();
  return json.get<std::string>();
}

GivenValues given_from(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  std::vector<Value> values;
  for (const Json& value : json) values.push_back(value_from(value));
  return values;
}

}  // namespace

ListedRows rows_from(const Json& json) {
  ListedRows rows;
  for (const Json& entries : json) {
    NamedValues& row = rows.emplace_back();
    for (const Json& entry : entries) row.emplace_back(entry[0], value_from(entry[1]));
  }
  return rows;
}

PythonBenchmark benchmark_from(const Json& json, const std::string& file) {
  PythonBenchmark declared{{.is_for_gpu = json["device"] == "gpu", .sources = json["sources"]}};
  if (!json["tolerance"].is_null()) declared.tolerance = std::stod(json["tolerance"].get<std::string>());
  declared.space.python_literals = json["literals"];
  std::string subject;
  try {
    declared.set_name(json["name"]);
    for (const Json& entry : json["parameters"]) {
      subject = "parameter " + entry[0].get<std::string>() + ": ";
      declared.add_parameter(entry[0], given_from(entry[1]));
    }
    for (const Json& entry : json["axes"]) {
      subject = "axis " + entry[0].get<std::string>() + ": ";
      declared.add_axis(entry[0], given_from(entry[1]));
    }
    subject = "variants: ";
    if (!json["variants"].is_null()) declared.set_variants(rows_from(json["variants"]));
    subject = "states: ";
    if (!json["states"].is_null()) declared.set_states(rows_from(json["states"]));
    subject.clear();
    for (const Json& requirement : json["require"]) declared.add_requirement(requirement);
    if (!json["objective"].is_null()) declared.set_objective(json["objective"]);
    for (const Json& entry : json["base"]) declared.set_base(entry[0], value_from(entry[1]));
    for (const Json& condition : json["where"]) declared.add_condition(condition);
    for (const Json& metric : json["maximize"]) declared.maximized.insert(metric.get<std::string>());
  } catch (const Error& cause) {
    throw Error("{}:{}: {}{}", file, json["line"].get<int>(), subject, cause.what());
  } catch (const Json::type_error&) {
    throw Error("{}:{}: the name of a benchmark, a parameter or an axis must be a str", file,
                json["line"].get<int>());
  }
  return declared;
}

Turn turn_from(const Json& answer, const OutputRules& rules) {
  if (answer.contains("wrong"))
    throw TurnFailure::of_wrong_output(one_line(answer["wrong"].get<std::string>(), 400));
  if (answer.contains("skip")) return {.skip_reason = answer["skip"].get<std::string>()};
  Turn turn{answer["times"].get<std::vector<float>>()};
  // JSON has no NaN or infinity, so each value comes as text.
  for (const auto& metric : answer["metrics"].items()) {
    for (const Json& value : metric.value())
      turn.metrics[metric.key()].push_back(std::strtod(value.get<std::string>().c_str(), nullptr));
  }
  turn.checked = !rules.compares() ? rules.checked() : answer["check"][0] == true ? "base" : "";
  turn.check_note = rules.compares() ? one_line(answer["check"][1].get<std::string>()) : rules.check_note();
  return turn;
}

Json tolerance_json(const OutputRules& rules) {
  if (!rules.compares()) return "inf";
  return rules.tolerance ? Json(fmt::format("{}", *rules.tolerance)) : Json();
}

}  // namespace tunedb
