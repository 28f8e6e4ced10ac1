#include "db/formats/google_benchmark_json.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "db/formats/memory_reader.hpp"
#include "db/json.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb::google_benchmark {
namespace {

// The numbers of one row: its counters, and its times in seconds.
using RowNumbers = Metrics;

// What a row says of the benchmark that it belongs to.
struct RowName {
  std::string run;
  std::optional<std::string> aggregate;  // It is "median" or the like, and none for a repetition.
};

// The rows of one benchmark.
struct RunRows {
  std::string name;
  int64_t family = -1;           // Since 1.5.4, each registration has such a number.
  int64_t last_repetition = -1;  // Since 1.5.0, each repetition has one too.
  std::vector<RowNumbers> repetitions;
  std::map<std::string, RowNumbers> aggregates;  // by their names, such as "median"
  uint32_t aggregated = 0;                       // how many repetitions those stand for
  std::optional<std::string> skip_reason;
};

RowNumbers numbers_of_row(const Json& row) {
  static const std::map<std::string, double> units = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  static const std::set<std::string> bookkeeping = {"family_index", "per_family_instance_index",
                                                    "repetitions",  "repetition_index",
                                                    "threads",      "iterations"};
  const std::string unit = row.value("time_unit", "ns");
  if (!units.contains(unit)) throw Error("'{}' is no unit of time", one_line(unit, 20));
  RowNumbers numbers;
  for (const auto& [key, value] : row.items()) {
    if (!value.is_number() || bookkeeping.contains(key)) continue;
    const bool is_time = key == "real_time" || key == "cpu_time";
    // A counter must not pass for the measurement's own time.
    numbers[key == time_metric ? "time_counter" : key] = value.get<double>() * (is_time ? units.at(unit) : 1);
  }
  return numbers;
}

// Up to 1.4, the only mark of an aggregate is its name, "RUN_mean". This finds each RUN that has such rows,
// with their count of iterations. A function that is merely called "BM_mean" has no such company.
std::map<std::string, double> runs_with_unmarked_aggregates(const Json& benchmarks) {
  std::map<std::string, double> iterations;
  for (const Json& row : benchmarks) {
    if (!row.contains("run_name"))
      iterations[row.at("name").get<std::string>()] = row.value("iterations", 0.0);
  }
  std::map<std::string, double> runs;
  constexpr std::string_view ending = "_mean";
  for (const auto& [name, count] : iterations) {
    if (!name.ends_with(ending)) continue;
    const std::string run = name.substr(0, name.size() - ending.size());
    const auto deviation = iterations.find(run + "_stddev");
    if (deviation == iterations.end()) continue;
    if (iterations.contains(run) || deviation->second == count || deviation->second == 0) runs[run] = count;
  }
  return runs;
}

RowName name_of_row(const Json& row, std::map<std::string, double>& unmarked) {
  if (row.contains("run_name")) {
    RowName name{row["run_name"].get<std::string>()};
    if (row.value("run_type", "iteration") != "iteration") name.aggregate = row.value("aggregate_name", "");
    return name;
  }
  const auto name = row.at("name").get<std::string>();
  const size_t mark = name.rfind('_');
  const auto run = mark == std::string::npos ? unmarked.end() : unmarked.find(name.substr(0, mark));
  if (run == unmarked.end() || unmarked.contains(name) || row.value("run_type", "") == "iteration")
    return {name};
  // A program may add statistics of its own, which share the preceding mean's count of iterations.
  const std::string statistic = name.substr(mark + 1);
  if (statistic == "mean") run->second = row.value("iterations", 0.0);
  const bool is_aggregate =
      statistic == "median" || statistic == "stddev" || row.value("iterations", 0.0) == run->second;
  return is_aggregate ? RowName{run->first, statistic} : RowName{name};
}

// Whether a row belongs to another benchmark than the earlier rows of its name, in a file that does not
// number the benchmarks. Such a version writes each one's repetitions in order, and then its aggregates.
bool begins_namesake(const Json& row, const RowName& name, const RunRows& earlier, bool follows_them) {
  if (name.aggregate) return earlier.aggregates.contains(*name.aggregate);
  if (!earlier.aggregates.empty()) return true;
  return row.contains("repetition_index") ? row["repetition_index"] <= earlier.last_repetition
                                          : !follows_them;
}

void add_row(const Json& row, const RowName& name, RunRows& rows) {
  rows.last_repetition = row.value("repetition_index", rows.last_repetition);
  if (row.value("error_occurred", false)) {
    rows.skip_reason = "Unexpected error: " + row.value("error_message", "");
  } else if (row.value("skipped", false)) {
    if (!rows.skip_reason) rows.skip_reason = row.value("skip_message", "skipped");
  } else if (!name.aggregate) {
    rows.repetitions.push_back(numbers_of_row(row));
  } else {
    rows.aggregates[*name.aggregate] = numbers_of_row(row);
    rows.aggregated = row.value("repetitions", 0U);
  }
}

double take_number(RowNumbers& numbers, const char* key) {
  const auto node = numbers.extract(key);
  return node ? node.mapped() : unknown;
}

RowNumbers medians_of(const std::vector<RowNumbers>& rows) {
  std::map<std::string, std::vector<double>> columns;
  for (const RowNumbers& row : rows) {
    for (const auto& [key, number] : row) columns[key].push_back(number);
  }
  RowNumbers medians;
  for (auto& [key, numbers] : columns) {
    std::ranges::sort(numbers);
    medians[key] = std::midpoint(numbers[(numbers.size() - 1) / 2], numbers[numbers.size() / 2]);
  }
  return medians;
}

bool has_few_digits(double number) {
  return std::abs(parse_real(fmt::format("{:.9e}", number)).value_or(unknown) / number - 1) < 1e-14;
}

// The file does not say which counters are rates, but a rate is an amount of work over the time. So the rate
// times the time is the same in all repetitions although their times differ, or is a round number although
// the rate is not.
bool behaves_as_rate(const std::vector<RowNumbers>& rows, const std::string& counter) {
  constexpr double rounding = 1e-9;
  const auto spread = [](const std::vector<double>& values) {
    const auto [least, greatest] = std::ranges::minmax(values);
    return least > 0 ? greatest / least - 1 : unknown;
  };
  return std::ranges::any_of(std::array{"real_time", "cpu_time"}, [&](const char* clock) {
    std::vector<double> times;
    std::vector<double> amounts;
    for (const RowNumbers& row : rows) {
      if (!row.contains(clock) || !row.contains(counter)) return false;
      times.push_back(row.at(clock));
      amounts.push_back(row.at(clock) * row.at(counter));
    }
    if (times.size() == 1)
      return has_few_digits(amounts.front()) && !has_few_digits(rows.front().at(counter));
    return spread(times) > 1000 * rounding && spread(amounts) < rounding;
  });
}

Run run_of(RunRows rows) {
  Run run{.name = std::move(rows.name), .skip_reason = std::move(rows.skip_reason)};
  if (run.skip_reason) return run;
  for (const RowNumbers& repetition : rows.repetitions) {
    const double time = repetition.contains("real_time") ? repetition.at("real_time") : unknown;
    if (is_duration(time)) run.times.push_back(static_cast<float>(time));
  }
  if (!run.times.empty()) {
    run.summary.summarize(run.times);
    run.metrics = medians_of(rows.repetitions);
    run.metrics.erase("real_time");
  } else {
    run.metrics = rows.aggregates[rows.aggregates.contains("median") ? "median" : "mean"];
    rows.repetitions = {run.metrics};
    run.summary.count = rows.aggregated;
    run.summary.center = take_number(run.metrics, "real_time");
    run.summary.mean = run.summary.center;
    if (const double mean = take_number(rows.aggregates["mean"], "real_time"); known(mean))
      run.summary.mean = mean;
    run.summary.noise = take_number(rows.aggregates["stddev"], "real_time") / run.summary.mean;
  }
  if (!is_duration(run.summary.center)) {
    return {.name = run.name,
            .skip_reason = fmt::format("{}: it reports no time above zero", Skip::no_samples)};
  }
  run.summary.item_rate = take_number(run.metrics, "items_per_second");
  run.summary.bytes_per_second = take_number(run.metrics, "bytes_per_second");
  for (const auto& [counter, value] : run.metrics) {
    if (is_named_as_maximized(counter) || behaves_as_rate(rows.repetitions, counter))
      run.maximized.insert(counter);
  }
  return run;
}

std::vector<Run> runs_in(const Json& benchmarks) {
  std::vector<RunRows> all;
  std::map<std::pair<std::string, int64_t>, size_t> places;
  std::map<std::string, double> unmarked = runs_with_unmarked_aggregates(benchmarks);
  for (const Json& row : benchmarks) {
    // The rows of a complexity fit describe a whole family.
    if (row.contains("big_o") || (row.contains("rms") && !row.contains("real_time"))) continue;
    const RowName name = name_of_row(row, unmarked);
    const auto family = row.value("family_index", int64_t{-1});
    size_t& place = places.try_emplace({name.run, family}, all.size()).first->second;
    if (family < 0 && place < all.size() && begins_namesake(row, name, all[place], place + 1 == all.size()))
      place = all.size();
    if (place == all.size()) all.push_back({name.run, family});
    add_row(row, name, all[place]);
  }
  // --benchmark_enable_random_interleaving shuffles the rows, which must not swap two namesakes.
  std::ranges::stable_sort(all, {}, &RunRows::family);
  std::vector<Run> runs;
  runs.reserve(all.size());
  for (RunRows& rows : all) runs.push_back(run_of(std::move(rows)));
  return runs;
}

// The file names no model, so its cores and caches stand for one. The clock is left out, because on Linux it
// is that of the moment.
std::string processor_in(const Json& context) {
  std::vector<std::string> traits;
  if (const int cores = context.value("num_cpus", 0); cores > 0)
    traits.push_back(count_of(static_cast<size_t>(cores), "core"));
  for (const Json& cache : context.value("caches", Json::array())) {
    // Up to 1.5.0, it wrote a thousand times the size, and on Linux also took a kibibyte for 1,000 bytes.
    const auto size = cache.value("size", int64_t{0});
    const int64_t kibibytes = size / (size % 1'000'000 == 0 ? 1'000'000
                                      : size % 1000 == 0    ? 1'024'000
                                                            : 1024);
    if (kibibytes <= 0 || cache.value("type", "") == "Instruction") continue;
    const bool is_whole = kibibytes % 1024 == 0;
    traits.push_back(fmt::format("L{} {} {}", cache.value("level", 0),
                                 is_whole ? kibibytes / 1024 : kibibytes, is_whole ? "MiB" : "KiB"));
  }
  return traits.empty() ? "CPU" : "CPU (" + join(traits, ", ") + ")";
}

}  // namespace

Result parse_result(std::string_view text) {
  const std::string strict = with_null_for_non_finite(text);
  const std::optional<std::string> intact = intact_part(strict, 2);
  const Json json = parse_json(intact ? *intact : strict);
  try {
    const Json context = json.value("context", Json::object());
    if (!json.at("benchmarks").is_array()) throw Error("its benchmarks are not a list");
    return {context.value("executable", ""), context.value("host_name", ""), processor_in(context),
            runs_in(json.at("benchmarks")), intact.has_value()};
  } catch (const Json::exception& error) {
    throw Error("{}", reason_of(error));
  }
}

}  // namespace tunedb::google_benchmark
