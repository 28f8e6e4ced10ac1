#include "result_json.hpp"

#include <bit>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "text.hpp"

namespace tunedb::bench {
namespace {

Json device_json(const Device& device) {
  Json::Members members{
      {"id", device.id},
      {"name", device.name},
      {"kind", device.is_gpu ? "gpu" : "cpu"},
      {"sm_version", device.sm_version},
      {"ptx_version", device.ptx_version},
      {"sm_default_clock_rate", device.sm_default_clock_rate},
      {"number_of_sms", device.number_of_sms},
      {"max_blocks_per_sm", device.max_blocks_per_sm},
      {"max_threads_per_sm", device.max_threads_per_sm},
      {"max_threads_per_block", device.max_threads_per_block},
      {"registers_per_sm", device.registers_per_sm},
      {"registers_per_block", device.registers_per_block},
      {"global_memory_size", device.global_memory_size},
      {"global_memory_bus_peak_clock_rate", device.global_memory_bus_peak_clock_rate},
      {"global_memory_bus_width", device.global_memory_bus_width},
      {"global_memory_bus_bandwidth", device.global_memory_bus_bandwidth},
      {"l2_cache_size", device.l2_cache_size},
      {"shared_memory_per_sm", device.shared_memory_per_sm},
      {"shared_memory_per_block", device.shared_memory_per_block},
      {"ecc_state", device.ecc_state},
  };
  if (device.is_gpu) {
    members.emplace_back("uuid", device.uuid);
    members.emplace_back("driver_version", device.driver_version);
  }
  return Json::object(members);
}

const char* kind_name(AxisKind kind) {
  if (kind == AxisKind::type) return "type";
  if (kind == AxisKind::int64) return "int64";
  return kind == AxisKind::float64 ? "float64" : "string";
}

Json value_json(AxisKind kind, const AxisValue& value, bool in_result) {
  Json::Members members{{"input_string", value.input}, {"description", value.description}};
  if (kind == AxisKind::int64) members.emplace_back("value", value.integer);
  if (kind == AxisKind::float64) members.emplace_back("value", value.real);
  if (kind == AxisKind::string) members.emplace_back("value", value.input);
  if (kind == AxisKind::type && in_result) members.emplace_back("is_active", value.active);
  return Json::object(members);
}

// The folders beside a JSON file that hold its samples.
struct Sidecars {
  SidecarFolder times;
  SidecarFolder frequencies;
};

// The value is a string whatever its type.
Json datum(const std::string& name, const char* type, const std::string& value) {
  return Json::object({{"name", name}, {"type", type}, {"value", value}});
}

Json tagged(const std::string& tag, const char* name, const char* hint, const std::vector<Json>& data) {
  return Json::object({{"tag", tag}, {"name", name}, {"hint", hint}, {"data", Json::array(data)}});
}

std::string tag_prefix(const Device& device) { return device.is_gpu ? "nv/cold/" : "nv/cpu_only/"; }

std::vector<Json> figures_json(const StateResult& state) {
  const Summary summary = summarize(state);
  const std::string prefix = tag_prefix(state.device);
  const std::string time = state.device.is_gpu ? "time/gpu/" : "time/cpu/";
  std::vector<Json> items{tagged(prefix + "sample_size", "Samples", "sample_size",
                                 {datum("value", "int64", std::to_string(state.samples.size()))})};
  const auto add = [&](const std::string& tag, const char* name, const char* hint, double value) {
    items.push_back(tagged(prefix + tag, name, hint, {datum("value", "float64", exact_text(value))}));
  };
  add("walltime", "Walltime", "duration", state.walltime);
  add(time + "min", "Min Time", "duration", summary.min);
  add(time + "max", "Max Time", "duration", summary.max);
  add(time + "mean", "Mean Time", "duration", summary.mean);
  add(time + "median", "Median Time", "duration", summary.median);
  add(time + "stdev/absolute", "Deviation", "duration", summary.stdev);
  add(time + "stdev/relative", "Noise", "percentage", summary.stdev / summary.mean);
  if (summary.item_rate > 0) add("bw/item_rate", "Elem/s", "item_rate", summary.item_rate);
  if (summary.byte_rate > 0) add("bw/global/bytes_per_second", "Bandwidth", "byte_rate", summary.byte_rate);
  if (summary.utilization > 0) add("bw/global/utilization", "Of Peak", "percentage", summary.utilization);
  if (summary.mean_clock_hz > 0) add("sm_clock_rate/mean", "Clock Rate", "frequency", summary.mean_clock_hz);
  for (const auto& [name, metric] : state.metrics) {
    items.push_back(
        tagged("tunedb/metric/" + name, name.c_str(), "number",
               {datum("value", "float64", exact_text(metric.value)),
                datum("better", "string", metric.better == Better::higher ? "higher" : "lower")}));
  }
  return items;
}

std::vector<Json> write_sidecar(SidecarFolder& folder, const std::vector<float>& values) {
  return {datum("filename", "string", folder.write(values)),
          datum("size", "int64", std::to_string(values.size()))};
}

void add_sidecars(std::vector<Json>& summaries, const StateResult& state, Sidecars& sidecars) {
  std::vector<float> times;
  std::vector<float> frequencies;
  for (const Sample& sample : state.samples) {
    times.push_back(static_cast<float>(sample.seconds));
    if (sample.clock_hz > 0) frequencies.push_back(static_cast<float>(sample.clock_hz));
  }
  summaries.push_back(tagged("nv/json/bin:" + tag_prefix(state.device) + "sample_times", "Sample Times File",
                             "file/sample_times", write_sidecar(sidecars.times, times)));
  if (!state.device.is_gpu) return;
  summaries.push_back(tagged("nv/json/freqs-bin:nv/cold/sample_freqs", "Sample Frequencies File",
                             "file/sample_freqs", write_sidecar(sidecars.frequencies, frequencies)));
}

Json axis_value_json(const Axis& axis, const AxisValue& value) {
  if (axis.kind == AxisKind::int64) return datum(axis.name, "int64", std::to_string(value.integer));
  if (axis.kind == AxisKind::float64) return datum(axis.name, "float64", exact_text(value.real));
  return datum(axis.name, "string", value.input);
}

Json state_json(const Job& job, const StateResult& state, std::optional<Sidecars>& sidecars) {
  std::string name = "Device=" + std::to_string(state.device.id);
  std::vector<Json> values;
  for (std::size_t i = 0; i < state.values.size(); ++i) {
    const Axis& axis = job.benchmark.axes[i];
    name += " " + axis.name + "=" + display_text(axis, state.values[i]);
    values.push_back(axis_value_json(axis, state.values[i]));
  }
  std::vector<Json> summaries;
  if (!state.skip_reason) {
    summaries = figures_json(state);
    if (sidecars) add_sidecars(summaries, state, *sidecars);
  }
  Json::Members members{
      {"name", name},
      {"min_samples", job.stopping.min_samples},
      {"timeout", job.stopping.timeout},
      {"device", state.device.id},
      {"type_config_index", state.type_config_index},
      {"axis_values", Json::array_or_null(values)},
      {"summaries", Json::array_or_null(summaries)},
      {"is_skipped", state.skip_reason.has_value()},
  };
  if (state.skip_reason) members.emplace_back("skip_reason", *state.skip_reason);
  if (!state.check.empty()) members.emplace_back("check", state.check);
  return Json::object(members);
}

Json benchmark_json(const JobResult& result, std::size_t index, std::optional<Sidecars>& sidecars) {
  const Job& job = result.job;
  std::vector<Json> device_ids;
  device_ids.reserve(job.devices.size());
  for (const Device& device : job.devices) device_ids.emplace_back(device.id);
  std::vector<Json> states;
  states.reserve(result.states.size());
  for (const StateResult& state : result.states) states.push_back(state_json(job, state, sidecars));
  return Json::object({
      {"name", job.benchmark.name},
      {"index", index},
      {"min_samples", job.stopping.min_samples},
      {"timeout", job.stopping.timeout},
      {"devices", Json::array_or_null(device_ids)},
      {"axes", Json::array_or_null(axes_json(job.benchmark.axes, true))},
      {"states", Json::array_or_null(states)},
  });
}

}  // namespace

void write_file(const std::filesystem::path& path, std::string_view contents) {
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  file << contents;
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

SidecarFolder::SidecarFolder(const std::filesystem::path& json_file, std::string_view suffix)
    : folder_(json_file.string().append(suffix)) {}

std::string SidecarFolder::write(const std::vector<float>& values) {
  static_assert(std::endian::native == std::endian::little, "sidecars are little-endian");
  const std::string name = std::to_string(written_++) + ".bin";
  write_file(folder_ / name, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
  return (folder_.filename() / name).string();
}

Json devices_json(const std::vector<Device>& devices) {
  std::vector<Json> items;
  items.reserve(devices.size());
  for (const Device& device : devices) items.push_back(device_json(device));
  return Json::array(items);
}

std::vector<Json> axes_json(const std::vector<Axis>& axes, bool in_result) {
  std::vector<Json> items;
  for (const Axis& axis : axes) {
    std::vector<Json> values;
    values.reserve(axis.values.size());
    for (const AxisValue& value : axis.values) values.push_back(value_json(axis.kind, value, in_result));
    items.push_back(
        Json::object({{"name", axis.name},
                      {"type", kind_name(axis.kind)},
                      {"flags", axis.pow2 ? "pow2" : ""},
                      {"values", in_result ? Json::array_or_null(values) : Json::array(values)}}));
  }
  return items;
}

Json benchmarks_json(const Catalog& catalog) {
  std::vector<Json> items;
  items.reserve(catalog.benchmarks.size());
  for (const Definition& benchmark : catalog.benchmarks) {
    items.push_back(Json::object({{"name", benchmark.name},
                                  {"index", items.size()},
                                  {"axes", Json::array(axes_json(benchmark.axes, false))}}));
  }
  return Json::array(items);
}

Json result_json(const std::vector<std::string>& arguments, const std::vector<Device>& devices,
                 const std::vector<JobResult>& results, const JsonOutput& output) {
  std::optional<Sidecars> sidecars;
  if (output.with_sidecars) sidecars = Sidecars{{output.path, "-bin"}, {output.path, "-freqs-bin"}};
  std::vector<Json> benchmarks;
  benchmarks.reserve(results.size());
  for (const JobResult& result : results)
    benchmarks.push_back(benchmark_json(result, benchmarks.size(), sidecars));

  const Json format = Json::object({{"major", 1}, {"minor", 0}, {"patch", 0}, {"string", "1.0.0"}});
  const Json meta =
      Json::object({{"argv", Json::array(std::vector<Json>(arguments.begin(), arguments.end()))},
                    {"version", Json::object({{"json", format}})}});
  return Json::object(
      {{"meta", meta}, {"devices", devices_json(devices)}, {"benchmarks", Json::array(benchmarks)}});
}

}  // namespace tunedb::bench
