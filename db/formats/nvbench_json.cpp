#include "db/formats/nvbench_json.hpp"

#include <algorithm>
#include <map>

#include "db/formats/nvbench_namesakes.hpp"
#include "db/json.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb::nvbench {
namespace {

// Null where the key is absent, as NVBench also writes for an empty array.
const Json& member(const Json& object, const char* key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

std::string text_in(const Json& value) {
  if (value.is_structured()) throw Error("a value is a list or an object");
  if (value.is_string()) return value.get<std::string>();
  return value.is_null() ? "" : value.dump();
}

std::string text_in(const Json& object, const char* key) { return text_in(member(object, key)); }
double number_in(const Json& object, const char* key) {
  return parse_real(text_in(object, key)).value_or(unknown);
}

int index_in(const Json& object, const char* key) {
  return static_cast<int>(std::clamp<int64_t>(parse_integer(text_in(object, key)).value_or(0), 0, INT32_MAX));
}

// Today's arrays hold each element's name; in 2021 they were objects keyed by it.
template <class Visit>
void for_each_named(const Json& list, const char* name_key, Visit visit) {
  for (const auto& item : list.items()) {
    visit(list.is_object() ? item.key() : text_in(item.value(), name_key), item.value());
  }
}

ListedDevice device_from(const Json& json) {
  Device device{replace_all(text_in(json, "name"), "NVIDIA ", ""), text_in(json, "uuid"),
                text_in(json, "driver_version"), number_in(json, "global_memory_bus_bandwidth"),
                text_in(json, "kind") == "cpu"};
  if (!(device.peak_bandwidth > 0)) device.peak_bandwidth = unknown;
  const std::string processors = text_in(json, "number_of_sms");
  if (device.is_cpu) {
    device.name += fmt::format(" (CPU, {} cores)", processors);
  } else if (!processors.empty()) {
    device.name += fmt::format(" ({}, {}, {})", text_in(json, "global_memory_bus_width"), processors,
                               text_in(json, "ecc_state") == "true" ? "eccon" : "eccoff");
  }
  device.architecture = std::max(0, index_in(json, "sm_version") / 10);
  return {index_in(json, "id"), device};
}

std::vector<ListedDevice> devices_from(const Json& root) {
  std::vector<ListedDevice> devices;
  for (const Json& device : member(root, "devices")) devices.push_back(device_from(device));
  return devices;
}

Subbench subbench_from(const Json& json) {
  Subbench subbench{json.at("name").get<std::string>()};
  for_each_named(member(json, "axes"), "name", [&](const std::string& name, const Json& listed) {
    Axis axis{name, axis_kind_named(text_in(listed, "type")), text_in(listed, "flags") == "pow2"};
    std::map<std::string, std::string> exact_by_text;
    for (const Json& entry : member(listed, "values")) {
      AxisValue value{text_in(entry, "input_string")};
      if (axis.kind == AxisKind::type) value.description = text_in(entry, "description");
      if (axis.kind == AxisKind::real) value.exact = text_in(entry, "value");
      const auto [earlier, is_new] = exact_by_text.emplace(value.text, value.exact);
      if (!is_new && earlier->second == value.exact) continue;
      // Two reals can share their five digits.
      if (!is_new) value.text = value.exact;
      axis.values.push_back(value);
    }
    subbench.axes.push_back(axis);
  });
  return subbench;
}

Point point_from(const Json& state, const Subbench& subbench) {
  Point point;
  for_each_named(member(state, "axis_values"), "name", [&](const std::string& name, const Json& entry) {
    const Axis* const axis = subbench.axis(name);
    const std::string value = text_in(entry, "value");
    const auto number = parse_real(value);
    const bool is_respelled = axis != nullptr && number && (axis->pow2 || axis->kind == AxisKind::real);
    point.push_back(is_respelled ? axis->coordinate_for(*number) : Coordinate{name, value});
  });
  return point;
}

// A state's summaries, each as a map from field to text.
class Summaries {
public:
  explicit Summaries(const Json& state) {
    for_each_named(member(state, "summaries"), "tag", [&](const std::string& tag, const Json& summary) {
      // In 2021-03, a summary had a name and no tag.
      by_tag_[tag.empty() ? text_in(summary, "name") : tag] = &summary;
    });
  }

  bool has(const std::string& tag) const { return by_tag_.contains(tag); }

  // The first of these tags that is there is used.
  double value(std::initializer_list<std::string> tags) const {
    for (const std::string& tag : tags) {
      if (has(tag)) return parse_real(field(tag, "value")).value_or(unknown);
    }
    return unknown;
  }

  std::optional<Sidecar> sidecar(const std::string& tag) const {
    if (!has(tag)) return std::nullopt;
    return Sidecar{field(tag, "filename"), parse_integer(field(tag, "size")).value_or(-1)};
  }

  // Adds the numbers that the benchmark reported itself, and those of CUPTI. The sizes of its buffers say
  // nothing of a variant, and are left out.
  void add_own_metrics(Metrics& metrics, std::vector<std::string>& maximized) const {
    constexpr std::string_view of_harness = "tunedb/metric/";
    for (const auto& [tag, summary] : by_tag_) {
      const bool is_nvbench_own =
          tag.starts_with("nv/") && !tag.starts_with("nv/cupti/") && !tag.starts_with("nv/element_count/");
      if (is_nvbench_own || !summary->contains("tag")) continue;
      const std::optional<double> number = number_spelled(field(tag, "value"));
      if (!number) continue;
      std::string name = tag.starts_with(of_harness) ? tag.substr(of_harness.size())
                                                     : metric_named(text_in(*summary, "name"));
      if (name.empty() || name == time_metric || metrics.contains(name)) name = metric_named(tag);
      if (!metrics.emplace(name, *number).second) continue;
      const std::string hint = text_in(*summary, "hint");
      if (hint == "item_rate" || hint == "byte_rate" || field(tag, "better") == "higher")
        maximized.push_back(name);
    }
  }

private:
  // Unlike `parse_real`, this takes what is not finite.
  static std::optional<double> number_spelled(const std::string& text) {
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    return text.empty() || *end != 0 ? std::nullopt : std::optional(number);
  }

  std::string field(const std::string& tag, const char* name) const {
    const Json& summary = *by_tag_.at(tag);
    for (const Json& entry : member(summary, summary.contains("data") ? "data" : "values")) {
      if (text_in(entry, "name") == name) return text_in(entry, "value");
    }
    return text_in(member(summary, name), "value");
  }

  std::map<std::string, const Json*> by_tag_;
};

uint32_t sample_count(double count) {
  return count > 0 && count <= UINT32_MAX ? static_cast<uint32_t>(count) : 0;
}

std::optional<Measurement> batch_from(const Summaries& all) {
  const double mean = all.value({"nv/batch/time/gpu/mean", "Average GPU Time (Batch)"});
  if (!known(mean)) return std::nullopt;
  return Measurement{.count = sample_count(all.value({"nv/batch/sample_size", "Number of Samples (Batch)"})),
                     .center = mean,
                     .mean = mean};
}

void add_metrics(const Summaries& all, StateResult& state) {
  Metrics metrics;
  if (state.batch) metrics.emplace(batch_time_metric, state.batch->mean);
  if (const double seconds = all.value({"nv/cold/time/cpu/mean", "Average CPU Time (Cold)"});
      is_duration(seconds))
    metrics.emplace(cpu_time_metric, seconds);
  all.add_own_metrics(metrics, state.maximized);
  if (!metrics.empty()) state.summary.metrics = std::make_shared<Metrics>(std::move(metrics));
}

StateResult state_from(const Json& json, const Subbench& subbench) {
  StateResult state{subbench.name, point_from(json, subbench)};
  const Summaries all(json);
  const bool on_cpu = all.has("nv/cpu_only/sample_size");
  const std::string kind = on_cpu ? "nv/cpu_only/" : "nv/cold/";
  const std::string time = kind + (on_cpu ? "time/cpu/" : "time/gpu/");
  if (!on_cpu) state.device = index_in(json, "device");
  state.times = all.sidecar("nv/json/bin:" + kind + "sample_times");
  state.clocks = all.sidecar("nv/json/freqs-bin:" + kind + "sample_freqs");

  Measurement& summary = state.summary;
  const double count = all.value({kind + "sample_size", "Number of Samples (Cold)"});
  summary.count = sample_count(count);
  summary.mean = all.value({time + "mean", "Average GPU Time (Cold)"});
  summary.center = all.value({time + "median", time + "mean", "Average GPU Time (Cold)"});
  summary.noise = all.value({time + "stdev/relative", "GPU Relative Standard Deviation (Cold)"});
  summary.item_rate = all.value({kind + "bw/item_rate", "Element Throughput"});
  summary.bytes_per_second =
      all.value({kind + "bw/global/bytes_per_second", "Average Global Memory Throughput"});
  summary.bandwidth = all.value({kind + "bw/global/utilization", "Percent Peak Global Memory Throughput"});

  state.check = text_in(json, "check");
  if (text_in(json, "is_skipped") == "true") {
    state.skip_reason = text_in(json, "skip_reason");
  } else if (count == 0) {
    state.skip_reason =
        fmt::format("{}: all were dropped, as when the GPU throttles; --throttle-threshold 0 keeps them",
                    Skip::no_samples);
  } else {
    state.batch = batch_from(all);
    state.skip_if_untimed();
    add_metrics(all, state);
  }
  return state;
}

template <class Read>
auto within(const std::string& place, Read read) {
  try {
    return read();
  } catch (const Json::exception& error) {
    throw Error("{}: {}", place, reason_of(error));
  } catch (const Error& error) {
    throw Error("{}: {}", place, error.what());
  }
}

const Json& benchmarks_in(const Json& root) {
  if (!root.contains("benchmarks")) throw Error("it has no \"benchmarks\"");
  return member(root, "benchmarks");
}

}  // namespace

std::string metric_named(std::string_view title) {
  std::string name;
  for (const char c : lowercase(title)) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0) {
      name += c;
    } else if (!name.empty() && !name.ends_with('_')) {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

void StateResult::skip_if_untimed() {
  if (batch && !is_duration(batch->center)) {
    batch.reset();
    has_unusable_time = true;
  }
  if (times || is_duration(summary.center)) return;
  if (known(summary.center)) {
    has_unusable_time = true;
    skip_reason = fmt::format("Its time is written as {}", summary.center);
  } else {
    is_batch_only = batch.has_value();
    skip_reason = is_batch_only ? "Only batches were timed" : "Nothing was timed";
  }
}

std::vector<ListedDevice> parse_device_list(std::string_view text) { return devices_from(parse_json(text)); }

std::vector<Subbench> parse_benchmark_list(std::string_view text) {
  const Json root = parse_json(text);
  std::vector<Subbench> subbenches;
  UniqueNames names;
  for (const Json& benchmark : benchmarks_in(root)) {
    subbenches.push_back(
        within(fmt::format("benchmarks[{}]", subbenches.size()), [&] { return subbench_from(benchmark); }));
    subbenches.back().name = names.name_for(subbenches.back().name, std::to_string(subbenches.size()));
    subbenches.back().declared = true;
  }
  return subbenches;
}

Result parse_result(std::string_view text, const std::vector<Subbench>& declared) {
  const Json root = parse_json(text);
  std::vector<std::string> arguments;
  for (const Json& argument : member(member(root, "meta"), "argv")) arguments.push_back(text_in(argument));
  Result result{arguments.empty() ? "" : arguments.front(), devices_from(root)};
  EntryNames names(declared, arguments);
  for (const Json& benchmark : benchmarks_in(root)) {
    const std::string place = fmt::format("benchmarks[{}]", result.subbenches.size());
    Subbench& listed =
        result.subbenches.emplace_back(within(place, [&] { return subbench_from(benchmark); }));
    listed.name = names.name_next(listed);
    const auto known_one = std::ranges::find(declared, listed.name, &Subbench::name);
    size_t index = 0;
    for (const Json& state : member(benchmark, "states")) {
      result.states.push_back(within(fmt::format("{}.states[{}]", place, index++), [&] {
        if (!state.is_object()) throw Error("it is not an object");
        return state_from(state, known_one == declared.end() ? listed : *known_one);
      }));
    }
  }
  return result;
}

}  // namespace tunedb::nvbench
