#include "driver/engine/plan.hpp"

#include <algorithm>
#include <map>

#include "util/error.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr double most_states = 1e6;

bool is_size(const Axis& axis) { return axis.name.starts_with("Elements"); }

// What the filter's value at `index` means on this axis, if anything.
std::optional<Coordinate> resolve(const Axis& axis, const AxisFilter& filter, size_t index) {
  if (const auto spelled_alike = axis.find(filter.at(index))) return axis.at(*spelled_alike);
  const AxisFilter single{filter.axis, filter.pow2, {filter.values[index]}};
  const auto number = filter.at(index).number();
  if (number && takes_any_number(axis)) {
    const bool fits =
        axis.kind == AxisKind::real || (*number == std::floor(*number) && std::abs(*number) <= 0x1p62);
    return fits ? std::optional(axis.coordinate_for(*number)) : std::nullopt;
  }
  for (size_t i = 0; i < axis.values.size(); ++i) {
    if (single.accepts(axis.at(i))) return axis.at(i);
  }
  return std::nullopt;
}

// Works out which states of a benchmark the user's selection leaves.
class Planner {
public:
  Planner(const std::string& benchmark, const std::vector<Subbench>& declared, const Narrowing& narrowing)
      : benchmark_(benchmark), declared_(declared), narrowing_(narrowing) {
    for (const AxisFilter& filter : narrowing.selection.axes) {
      if (applies(filter)) filters_.push_back(filter);
    }
    const auto has_sizes = [](const Subbench& subbench) {
      return std::ranges::any_of(subbench.axes, is_size);
    };
    if (narrowing.largest_only && std::ranges::none_of(declared, has_sizes))
      log::note("{} has no axis named Elements, so --largest-only leaves it whole", benchmark);
    std::vector<std::string> names = mapped(declared, &Subbench::name);
    for (const std::string& name : narrowing.selection.subbenches) {
      if (!contains(names, name)) complain("sub-benchmark '" + name + "'", name, names);
    }
  }

  std::vector<Workload> workloads() const {
    std::vector<Workload> all;
    std::map<std::string, size_t> index_of;
    for (uint32_t subbench = 0; subbench < declared_.size(); ++subbench) {
      if (!narrowing_.selection.wants_subbench(declared_[subbench].name)) continue;
      for (Point& point : points_of(declared_[subbench])) {
        const auto [entry, is_new] = index_of.emplace(identity(workload_of(point)), all.size());
        if (is_new) all.push_back({workload_of(point)});
        all[entry->second].states.push_back({subbench, std::move(point)});
      }
    }
    return all;
  }

private:
  void complain(const std::string& lacking, const std::string& word,
                const std::vector<std::string>& choices) const {
    const std::string nearest =
        choices.empty() ? "it has none" : "the nearest is " + nearest_spelling(word, choices);
    if (narrowing_.strict) throw UsageError("{} has no {}; {}", benchmark_, lacking, nearest);
    log::warn("{} has no {}, so that is ignored there; {}", benchmark_, lacking, nearest);
  }

  // A filter none of whose values the benchmark has is ignored whole.
  bool applies(const AxisFilter& filter) const {
    std::vector<const Axis*> named;
    std::vector<std::string> axis_names;
    std::vector<std::string> values;
    for (const Subbench& subbench : declared_) {
      for (const Axis& axis : subbench.axes) {
        axis_names.push_back(axis.name);
        if (!filter.names(axis.name)) continue;
        named.push_back(&axis);
        for (const AxisValue& value : axis.values) values.push_back(value.text);
      }
    }
    if (named.empty()) complain("axis '" + filter.axis + "'", filter.axis, axis_names);
    bool any = false;
    for (size_t i = 0; !named.empty() && i < filter.values.size(); ++i) {
      const bool has =
          std::ranges::any_of(named, [&](const Axis* axis) { return resolve(*axis, filter, i).has_value(); });
      if (!has && contains(filter.values[i], ","))
        log::warn("for several values of {0}, write {0}=[{1}]", filter.axis, filter.values[i]);
      if (!has) complain(named.front()->name + " value '" + filter.values[i] + "'", filter.values[i], values);
      if (has && !filter.pow2 && named.front()->pow2 && named.front()->find({"", filter.values[i], true})) {
        log::warn("-a {0}={1} means {1}, not 2^{1}; for that, write {0}[pow2]={1}", filter.axis,
                  filter.values[i]);
      }
      any = any || has;
    }
    return any;
  }

  bool is_left_out_by_p0(const Coordinate& c) const {
    const bool is_merge = benchmark_ == "cub.bench.merge_sort.pairs";
    if (!is_merge && benchmark_ != "cub.bench.radix_sort.pairs" &&
        benchmark_ != "cub.bench.select.unique_by_key") {
      return false;
    }
    const bool is_key_or_value = c.axis == "KeyT{ct}" || c.axis == "ValueT{ct}";
    return (c.axis == "OffsetT{ct}" && c.value == "I64") ||
           (is_key_or_value && (c.value == "I16" || c.value == "I128")) ||
           (is_merge && c.axis == "Entropy" && c.value != "1.000");
  }

  std::vector<Coordinate> values_on(const Axis& axis) const {
    std::vector<Coordinate> values;
    const AxisFilter* const filter = filter_for(filters_, axis.name);
    for (size_t i = 0; i < (filter != nullptr ? filter->values.size() : axis.values.size()); ++i) {
      const auto value = filter != nullptr ? resolve(axis, *filter, i) : axis.at(i);
      if (!value || (narrowing_.p0 && is_left_out_by_p0(*value))) continue;
      if (!contains(values, *value)) values.push_back(*value);
    }
    if (narrowing_.largest_only && is_size(axis) && !values.empty()) {
      return {std::ranges::max(values, {}, &Coordinate::number)};
    }
    return values;
  }

  std::vector<Point> listed_points_of(const Subbench& subbench) const {
    std::vector<Point> points = subbench.listed_states;
    for (size_t i = 0; i < subbench.axes.size(); ++i) {
      const std::vector<Coordinate> values = values_on(subbench.axes[i]);
      std::erase_if(points, [&](const Point& point) { return !contains(values, point[i]); });
    }
    return points;
  }

  std::vector<Point> points_of(const Subbench& subbench) const {
    if (!subbench.listed_states.empty()) return listed_points_of(subbench);
    std::vector<Point> points(1);
    for (const Axis& axis : subbench.axes) {
      const std::vector<Coordinate> values = values_on(axis);
      if (static_cast<double>(points.size()) * static_cast<double>(values.size()) > most_states) {
        throw Error("{} would have more than a million states; narrow its axes with -a", benchmark_);
      }
      std::vector<Point> longer;
      for (const Point& point : points) {
        for (const Coordinate& value : values) longer.emplace_back(point).push_back(value);
      }
      points = std::move(longer);
    }
    return points;
  }

  const std::string& benchmark_;
  const std::vector<Subbench>& declared_;
  const Narrowing& narrowing_;
  std::vector<AxisFilter> filters_;
};

}  // namespace

bool takes_any_number(const Axis& axis) {
  return (axis.kind == AxisKind::integer || axis.kind == AxisKind::real) && !is_compile_time(axis.name);
}

std::vector<Workload> plan_workloads(const std::string& benchmark, const std::vector<Subbench>& declared,
                                     const Narrowing& narrowing) {
  return Planner(benchmark, declared, narrowing).workloads();
}

}  // namespace tunedb
