
#include <cmath>

#include "db/formats/configurations.hpp"
#include "db/formats/readers.hpp"
#include "db/json.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr double millisecond = 1e-3;

Value parameter_value(const Json& value) {
  if (value.is_boolean()) return int64_t{value.get<bool>() ? 1 : 0};
  return parse_value(value.is_string() ? value.get<std::string>() : value.dump());
}

double number_in_json(const Json& value) {
  if (value.is_string()) return parse_real(value.get<std::string>()).value_or(unknown);
  return value.is_number() ? value.get<double>() : unknown;
}

double number_under(const Json& object, const char* key) {
  return object.contains(key) ? number_in_json(object[key]) : unknown;
}

std::vector<float> seconds_under(const Json& object, const char* key, double unit) {
  std::vector<float> seconds;
  for (const Json& time : object.value(key, Json::array()))
    seconds.push_back(static_cast<float>(number_in_json(time) * unit));
  return seconds;
}

std::string text_under(const Json& object, const char* key, const std::string& otherwise = "") {
  return object.contains(key) && object[key].is_string() ? object[key].get<std::string>() : otherwise;
}

// Kernel Tuner marks a failure under "__error__", or in older files in the place of the time or the
// objective. The mark is a class's name, or before 0.4.2 the number 1e20.
void note_failure_mark(const Json& value, bool is_ranked_by, Configuration& configuration) {
  constexpr double least_mark = 1e20;
  const bool is_named =
      value == "CompilationFailedConfig" || value == "RuntimeFailedConfig" || value == "ErrorConfig";
  const bool is_huge = is_ranked_by && std::abs(number_in_json(value)) >= least_mark;
  if (configuration.outcome != Outcome::ok || (!is_named && !is_huge)) return;
  configuration.outcome = value == "CompilationFailedConfig" ? Outcome::build_failed : Outcome::run_failed;
  configuration.message =
      is_named ? value.get<std::string>() : "the tuner marked it as failed, with " + value.dump();
}

// A configuration that was judged by a score may have no time but that of its whole benchmark.
void time_by_benchmark_if_untimed(Configuration& configuration, const std::string& objective,
                                  double seconds) {
  if (!known(configuration.time) && configuration.samples.empty() &&
      configuration.metrics.contains(objective))
    configuration.time = seconds;
}

// None if the entry breaks a restriction, so that it was never built.
std::optional<Configuration> cached_configuration(const Json& entry, const std::vector<std::string>& names,
                                                  const std::string& objective) {
  static const std::set<std::string> bookkeeping = {"time",           "compile_time",  "verification_time",
                                                    "benchmark_time", "strategy_time", "framework_time"};
  Configuration configuration{.time = number_under(entry, "time") * millisecond,
                              .samples = seconds_under(entry, "times", millisecond),
                              .build_time = number_under(entry, "compile_time") * millisecond};
  for (const std::string& name : names)
    configuration.values.emplace_back(name, parameter_value(entry.at(name)));
  for (const auto& [key, value] : entry.items()) {
    if (contains(names, key)) continue;
    if (value.is_number() && !bookkeeping.contains(key)) configuration.metrics[key] = value.get<double>();
    if (value == "InvalidConfig") return std::nullopt;
    note_failure_mark(value, key == time_metric || key == objective, configuration);
  }
  time_by_benchmark_if_untimed(configuration, objective, number_under(entry, "benchmark_time") * millisecond);
  return configuration;
}

// A tuner names one objective, or a list of them.
std::string first_objective(const Json& objectives) {
  return objectives.empty() || !objectives.front().is_string() ? "" : objectives.front().get<std::string>();
}

std::vector<ConfigurationTable> tables_in_cache(std::string_view text, const fs::path& path) {
  // The cache is one object with a key for each configuration, and `Json` is slow to fill such an object.
  const auto json = nlohmann::json::parse(text);
  ConfigurationTable table{.benchmark = json.value("kernel_name", result_name(path)),
                           .device = json.value("device_name", "unknown"),
                           .objective = first_objective(json.value("objective", nlohmann::json()))};
  std::vector<std::string> extents;
  for (const auto& extent : json.value("problem_size", nlohmann::json()))
    extents.push_back(text_of(parameter_value(extent)));
  if (!extents.empty()) table.point = {{"problem_size", join(extents, "x")}};
  const auto names = json.at("tune_params_keys").get<std::vector<std::string>>();
  for (const auto& entry : json.at("cache")) {
    if (auto configuration = cached_configuration(entry, names, table.objective))
      table.configurations.push_back(std::move(*configuration));
  }
  return {std::move(table)};
}

// Unknown if it is no unit of time.
double seconds_in_unit(const std::string& unit) {
  // Some published files have the spelling "miliseconds".
  static const std::map<std::string, double> units = {
      {"s", 1},     {"seconds", 1}, {"ms", 1e-3},           {"milliseconds", 1e-3}, {"miliseconds", 1e-3},
      {"us", 1e-6}, {"µs", 1e-6},   {"microseconds", 1e-6}, {"ns", 1e-9},           {"nanoseconds", 1e-9}};
  const auto found = units.find(lowercase(unit));
  return found == units.end() ? unknown : found->second;
}

// Throws Error if a unit is stated, and is not one of time.
double stated_unit(const std::string& unit, double otherwise) {
  if (unit.empty()) return otherwise;
  if (!known(seconds_in_unit(unit))) throw Error("'{}' is no unit of time", one_line(unit, 20));
  return seconds_in_unit(unit);
}

// The measurement that is a result's time is called "time", or else is an objective in a unit of time. This
// is null if there is none.
Json time_measurement_of(const Json& result) {
  const std::string objective = first_objective(result.value("objectives", Json()));
  Json found;
  for (const Json& measurement : result.value("measurements", Json::array())) {
    const std::string name = text_under(measurement, "name");
    if (name == time_metric) return measurement;
    if (name == objective && known(seconds_in_unit(text_under(measurement, "unit")))) found = measurement;
  }
  return found;
}

// The schema gives `times` no unit. The metadata may name one, and otherwise they share that of the measured
// time, or are Kernel Tuner's milliseconds.
double unit_of_times(const Json& metadata, const Json& results) {
  std::string unit = text_under(metadata, "timeunit");
  for (const Json& result : results) {
    if (!unit.empty()) break;
    unit = text_under(time_measurement_of(result), "unit");
  }
  return stated_unit(unit, millisecond);
}

// KTT names the device outright. The metadata of T4's schema hold what nvidia-smi said.
std::string device_in(const Json& metadata) {
  const Json::json_pointer card("/environment/device_query/nvidia-smi/nvidia_smi_log/gpu");
  return text_under(metadata, "device",
                    text_under(metadata.contains(card) ? metadata[card] : Json(), "product_name", "unknown"));
}

Outcome outcome_of_invalidity(const std::string& invalidity) {
  if (invalidity == "correct") return Outcome::ok;
  if (invalidity == "compile") return Outcome::build_failed;
  return invalidity == "timeout" ? Outcome::run_timeout : Outcome::run_failed;
}

Configuration t4_configuration(const Json& result, const std::string& objective, double unit) {
  const auto invalidity = result.at("invalidity").get<std::string>();
  const Json times = result.value("times", Json::object());
  Configuration configuration{
      .outcome = outcome_of_invalidity(invalidity),
      .build_time =
          number_under(times, times.contains("compilation") ? "compilation" : "compilation_time") * unit};
  if (configuration.outcome != Outcome::ok)
    configuration.message = "its invalidity is " + one_line(invalidity);
  if (configuration.outcome == Outcome::ok && number_under(result, "correctness") == 0) {
    configuration.outcome = Outcome::run_failed;
    configuration.message = "its correctness is 0";
  }
  // In the results that tunedb writes, `runtimes` are the times of different states, and no samples.
  if (!result.contains("variant")) configuration.samples = seconds_under(times, "runtimes", unit);
  for (const auto& [name, value] : result.at("configuration").items())
    configuration.values.emplace_back(name, parameter_value(value));
  for (const Json& measurement : result.value("measurements", Json::array())) {
    const std::string name = text_under(measurement, "name");
    if (name.empty() || !measurement.contains("value")) continue;
    note_failure_mark(measurement["value"], name == time_metric || name == objective, configuration);
    const double value = number_in_json(measurement["value"]);
    if (known(value) && name != time_metric) configuration.metrics[name] = value;
  }
  const Json time = time_measurement_of(result);
  configuration.time = number_under(time, "value") * stated_unit(text_under(time, "unit"), unit);
  time_by_benchmark_if_untimed(configuration, objective, number_under(times, "benchmark") * unit);
  return configuration;
}

// Reads a workload as `describe` spells it.
Point point_described(std::string_view text) {
  Point point;
  for (const std::string_view part : split(text, ',')) {
    const size_t equals = part.find('=');
    if (equals != std::string_view::npos) {
      point.push_back(coordinate_in_column(trim(part.substr(0, equals)), part.substr(equals + 1)));
    } else if (!point.empty()) {
      point.back().value.append(",").append(part);
    }
  }
  return point;
}

std::vector<ConfigurationTable> tables_in_t4(std::string_view text, const fs::path& path) {
  const Json json = Json::parse(text);
  const Json metadata = json.value("metadata", Json::object());
  const double unit = unit_of_times(metadata, json.at("results"));
  const std::string device = device_in(metadata);
  std::vector<ConfigurationTable> tables;
  std::map<std::vector<std::string>, size_t> table_by_origin;
  for (const Json& result : json.at("results")) {
    if (result.at("invalidity") == "constraints") continue;
    // Only tunedb writes these keys.
    const std::vector<std::string> origin = {
        result.value("benchmark", result_name(path)), result.value("device", device),
        result.value("revision", "unknown"), result.value("toolkit", "unknown"),
        result.value("workload", "")};
    const auto [place, is_new] = table_by_origin.try_emplace(origin, tables.size());
    if (is_new) {
      tables.push_back({origin[0], origin[1], origin[2], origin[3], point_described(origin[4]),
                        first_objective(result.value("objectives", Json()))});
    }
    ConfigurationTable& table = tables[place->second];
    table.configurations.push_back(t4_configuration(result, table.objective, unit));
  }
  return tables;
}

template <class TablesIn>
std::shared_ptr<Reader> read_tables(const fs::path& path, std::string_view text, std::string_view format,
                                    TablesIn tables_in) {
  const auto refusal = [&](std::string_view cause) {
    return Error("{} cannot be read as {}: {}; name the file as the tuner wrote it", path.string(), format,
                 cause);
  };
  try {
    const std::string strict = with_null_for_non_finite(text);
    const std::optional<std::string> intact = intact_part(strict, 2);
    if (intact) log::warn("{} was not finished, so it may lack configurations", path.string());
    return read_configurations(path, tables_in(intact ? *intact : strict, path));
  } catch (const Json::exception& error) {
    throw refusal(reason_of(error));
  } catch (const Error& cause) {
    throw refusal(cause.what());
  }
}

}  // namespace

std::shared_ptr<Reader> read_kernel_tuner_cache(const fs::path& path, std::string_view text) {
  return read_tables(path, text, "Kernel Tuner's cache", tables_in_cache);
}

std::shared_ptr<Reader> read_t4(const fs::path& path, std::string_view text) {
  return read_tables(path, text, "T4 results", tables_in_t4);
}

}  // namespace tunedb
