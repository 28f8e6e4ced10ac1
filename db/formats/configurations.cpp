#include "db/formats/configurations.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "db/formats/memory_reader.hpp"
#include "util/hash.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

const Value& value_named(const Configuration& configuration, const std::string& name) {
  const auto found = std::ranges::find(configuration.values, name, &NamedValues::value_type::first);
  if (found == configuration.values.end())
    throw Error("a configuration has no value for '{}'", one_line(name));
  return found->second;
}

// The space of the values that occur, and each configuration as a variant of it.
std::pair<Space, std::vector<Variant>> space_spanned_by(const std::vector<Configuration>& configurations) {
  Space space;
  std::vector<Variant> variants(configurations.size());
  const NamedValues& first = configurations.front().values;
  if (first.empty()) throw Error("a configuration has no parameters");
  for (const Configuration& configuration : configurations) {
    if (configuration.values.size() != first.size())
      throw Error("its configurations have different parameters");
  }
  for (const auto& [name, first_value] : first) {
    std::set<Value, ValueOrder> values;
    for (const Configuration& configuration : configurations) values.insert(value_named(configuration, name));
    const std::string label = as_word(name);
    if (contains(space.parameters, label, &Parameter::label))
      throw Error("two parameters would both be called '{}'", label);
    const Parameter& parameter =
        space.parameters.emplace_back(Parameter::of_values(label, {values.begin(), values.end()}));
    for (size_t i = 0; i < variants.size(); ++i)
      variants[i].push_back(parameter.code_of(value_named(configurations[i], name)).value_or(0));
  }
  return {std::move(space), std::move(variants)};
}

Trial trial_of(Configuration configuration, std::string label, Sweep& sweep, MemoryReader& reader) {
  Trial trial{.variant = std::move(label),
              .outcome = configuration.outcome,
              .build_time = configuration.build_time,
              .message = std::move(configuration.message)};
  if (trial.outcome != Outcome::ok) return trial;
  Measurement measurement{.center = configuration.time, .mean = configuration.time};
  if (!configuration.samples.empty() && are_plausible(configuration.samples))
    reader.attach_samples(measurement, std::move(configuration.samples));
  if (!is_duration(measurement.center)) {
    trial.outcome = Outcome::run_failed;
    trial.message = "the file gives it no time above zero";
    return trial;
  }
  for (const auto& [name, value] : configuration.metrics) {
    if (is_named_as_maximized(name)) sweep.maximized.insert(name);
  }
  if (!configuration.metrics.empty())
    measurement.metrics = std::make_shared<const Metrics>(std::move(configuration.metrics));
  trial.measurements.push_back(std::move(measurement));
  return trial;
}

// Returns base's configuration as a label; empty if none has a time.
std::string add_table(const fs::path& path, ConfigurationTable table, MemoryReader& reader) {
  Sweep& sweep = reader.add_sweep(path, table.benchmark);
  sweep.device.name = table.device;
  sweep.revision = sweep.label = table.revision;
  sweep.toolkit = table.toolkit;
  sweep.add_state(sweep.add_subbench({"base"}), table.point);
  sweep.add_workload(workload_of(table.point));
  auto [space, variants] = space_spanned_by(table.configurations);
  const Variant* of_base = nullptr;
  const Trial* base = nullptr;
  std::set<std::tuple<Variant, Outcome, std::string>> seen;
  for (size_t i = 0; i < variants.size(); ++i) {
    // A strategy that comes back to a configuration lists its one measurement again, which is no repeat.
    const Configuration& entry = table.configurations[i];
    const std::string times =
        fmt::format("{} {}", entry.time, entry.samples.empty() ? 0 : entry.samples.front());
    if (!seen.emplace(variants[i], entry.outcome, times).second) continue;
    const Trial& trial = sweep.trials.emplace_back(
        trial_of(std::move(table.configurations[i]), space.label(variants[i]), sweep, reader));
    if (trial.outcome != Outcome::ok || (of_base != nullptr && *of_base <= variants[i])) continue;
    of_base = &variants[i];
    base = &trial;
  }
  if (base != nullptr) {
    sweep.trials.emplace_front(*base).variant = base_label;
    for (auto& [name, value] : space.values_of(*of_base)) space.base_values.push_back(std::move(value));
    // Two files with different bases must not be taken for repeats of one sweep.
    sweep.fingerprint = digest(base->variant);
  }
  sweep.space = std::move(space);
  return base == nullptr ? "" : base->variant;
}

}  // namespace

std::shared_ptr<Reader> read_configurations(const fs::path& path, std::vector<ConfigurationTable> tables) {
  std::erase_if(tables, [](const ConfigurationTable& table) { return table.configurations.empty(); });
  if (tables.empty()) throw Error("it holds no configuration that was built or run");
  const auto reader = std::make_shared<MemoryReader>();
  for (ConfigurationTable& table : tables) {
    const std::string title = one_line(title_of(table.benchmark, table.point));
    if (!table.objective.empty() && table.objective != time_metric) {
      log::note("{} was tuned for {}; without --objective, tunedb ranks by time", path.string(),
                one_line(table.objective));
    }
    const std::string base = add_table(path, std::move(table), *reader);
    if (base.empty()) {
      log::warn("{} has no time for {}; `tunedb status` lists its failures", path.string(), title);
    } else {
      log::note("{} names no base for {}, so {} stands for it", path.string(), title, base);
    }
  }
  return reader;
}

}  // namespace tunedb
