#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "db/formats/google_benchmark_json.hpp"
#include "util/text.hpp"

namespace tunedb::google_benchmark {
namespace {

// These say how a benchmark is measured, and are the same for all of its arguments.
constexpr std::array<std::string_view, 4> settings = {"min_time", "min_warmup_time", "iterations", "repeats"};

std::vector<std::string> axis_names(const Point& point) { return mapped(point, &Coordinate::axis); }

// The coordinate that a part of a name gives, if it is an argument.
std::optional<Coordinate> argument_in(std::string_view part, const Point& earlier) {
  const size_t colon = part.rfind(':');
  const bool is_named = colon != std::string_view::npos;
  const std::string axis =
      is_named ? std::string(part.substr(0, colon)) : fmt::format("arg{}", earlier.size());
  const std::string value(is_named ? part.substr(colon + 1) : part);
  const auto number = parse_integer(value);
  // Braces and brackets would be taken for an axis's marks.
  const bool is_plain = !axis.empty() && std::ranges::none_of(axis, [](unsigned char c) {
    return c < ' ' || c == '{' || c == '[' || c == ':';
  });
  if (!number || std::to_string(*number) != value || !is_plain || contains(settings, axis) ||
      contains(earlier, axis, &Coordinate::axis)) {
    return std::nullopt;
  }
  return Coordinate{axis, value};
}

void name_by_axes(std::vector<RunState>& states) {
  std::map<std::string, std::vector<std::string>> shortest;
  for (const RunState& state : states) {
    const std::vector<std::string> axes = axis_names(state.point);
    std::vector<std::string>& kept = shortest.try_emplace(state.subbench, axes).first->second;
    if (axes.size() < kept.size()) kept = axes;
  }
  for (RunState& state : states) {
    const std::vector<std::string> axes = axis_names(state.point);
    if (axes != shortest.at(state.subbench)) state.subbench += "(" + join(axes, ",") + ")";
  }
}

}  // namespace

RunState state_of(std::string_view run_name) {
  const std::vector<std::string_view> parts = split(run_name, '/');
  RunState state{std::string(parts.front())};
  for (size_t i = 1; i < parts.size(); ++i) {
    const bool is_in_template =
        std::ranges::count(state.subbench, '<') > std::ranges::count(state.subbench, '>');
    if (auto argument = is_in_template ? std::nullopt : argument_in(parts[i], state.point)) {
      state.point.push_back(std::move(*argument));
    } else {
      state.subbench.append("/").append(parts[i]);
    }
  }
  return state;
}

Declarations declare(const std::vector<std::string>& run_names) {
  std::vector<RunState> states(run_names.size());
  std::map<std::string_view, size_t> uses;
  std::ranges::transform(run_names, states.begin(), state_of);
  for (size_t i = 0; i < states.size(); ++i) {
    if (const size_t use = ++uses[run_names[i]]; use > 1) states[i].subbench += fmt::format("#{}", use);
  }
  name_by_axes(states);
  Declarations declared;
  std::map<std::string, uint32_t> subbench_by_name;
  std::set<std::string> states_seen;
  std::set<std::tuple<uint32_t, size_t, std::string>> values_seen;
  for (size_t i = 0; i < states.size(); ++i) {
    RunState& state = states[i];
    const auto is_taken = [&] {
      const auto same = subbench_by_name.find(state.subbench);
      const bool has_other_axes = same != subbench_by_name.end() &&
                                  !std::ranges::equal(declared.subbenches[same->second].axes, state.point, {},
                                                      &Axis::name, &Coordinate::axis);
      return has_other_axes || states_seen.contains(state_key(state.subbench, state.point));
    };
    // "BM/8" and "BM/arg0:8" would be one state, so the later one becomes a sub-benchmark of its own.
    if (is_taken()) state = {run_names[i]};
    while (is_taken()) state.subbench += '\'';
    states_seen.insert(state_key(state.subbench, state.point));
    const auto [entry, is_new] = subbench_by_name.try_emplace(state.subbench, declared.subbenches.size());
    if (is_new) declared.subbenches.push_back({.name = state.subbench, .declared = true});
    std::vector<Axis>& axes = declared.subbenches[entry->second].axes;
    for (size_t k = 0; k < state.point.size(); ++k) {
      if (is_new) axes.push_back({state.point[k].axis, AxisKind::integer});
      if (values_seen.emplace(entry->second, k, state.point[k].value).second)
        axes[k].values.push_back({state.point[k].value});
    }
    declared.states.push_back({entry->second, std::move(state.point)});
  }
  return declared;
}

}  // namespace tunedb::google_benchmark
