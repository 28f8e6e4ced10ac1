#include "driver/targets/nvbench/state_arguments.hpp"

#include <algorithm>

#include "db/formats/nvbench_namesakes.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// All combinations of some values on each axis, which is what one -b can ask for.
using Box = std::vector<std::vector<Coordinate>>;

// Covers the points exactly: values of the first axis share boxes if the same points follow them.
std::vector<Box> boxes_of(const std::vector<const Point*>& points, size_t axis) {
  if (axis == points.front()->size()) return {Box{}};
  std::vector<std::pair<Coordinate, std::vector<const Point*>>> by_value;
  for (const Point* point : points) {
    auto group =
        std::ranges::find_if(by_value, [&](const auto& entry) { return entry.first == (*point)[axis]; });
    if (group == by_value.end()) group = by_value.insert(group, {(*point)[axis], {}});
    group->second.push_back(point);
  }
  std::vector<Box> boxes;
  for (const auto& entry : by_value) {
    const Coordinate& value = entry.first;
    for (Box& rest : boxes_of(entry.second, axis + 1)) {
      const auto twin = std::ranges::find_if(boxes, [&](const Box& box) {
        return box.front().front().pow2 == value.pow2 && std::equal(box.begin() + 1, box.end(), rest.begin());
      });
      if (twin != boxes.end()) {
        twin->front().push_back(value);
      } else {
        rest.insert(rest.begin(), {value});
        boxes.push_back(std::move(rest));
      }
    }
  }
  return boxes;
}

// None if the axis is to run as declared: because all of it is wanted, or NVBench would misread a value.
std::optional<std::string> axis_argument(const Axis& axis, const std::vector<Coordinate>& values) {
  std::vector<std::string> texts;
  size_t declared = 0;
  for (const Coordinate& value : values) {
    const auto index = axis.find(value);
    declared += index ? 1 : 0;
    texts.push_back(index && !axis.values[*index].exact.empty() ? axis.values[*index].exact : value.value);
    const std::string& text = texts.back();
    if (text.empty() || text != trim(text) ||
        text.find_first_of(values.size() == 1 ? ",[]:" : ",[]") != std::string::npos) {
      return std::nullopt;
    }
  }
  if (declared == values.size() && declared == axis.values.size()) return std::nullopt;
  return values.front().column() + '=' + (texts.size() == 1 ? texts.front() : '[' + join(texts, ",") + ']');
}

}  // namespace

std::vector<std::string> state_arguments(const std::vector<Subbench>& declared,
                                         const std::vector<State>& states) {
  std::vector<std::string> arguments;
  for (uint32_t index = 0; index < declared.size(); ++index) {
    const Subbench& subbench = declared[index];
    std::vector<const Point*> points;
    for (const State& state : states) {
      if (state.subbench == index) points.push_back(&state.point);
    }
    if (points.empty()) continue;
    // NVBench takes a name that starts with a digit for an index, and a shared name for the first that has
    // it.
    const bool needs_index = std::isdigit(static_cast<unsigned char>(subbench.name[0])) != 0 ||
                             nvbench::name_in_executable(declared, index) != subbench.name;
    for (const Box& box : boxes_of(points, 0)) {
      arguments.insert(arguments.end(), {"-b", needs_index ? std::to_string(index) : subbench.name});
      for (size_t axis = 0; axis < box.size(); ++axis) {
        if (const auto argument = axis_argument(subbench.axes[axis], box[axis])) {
          arguments.insert(arguments.end(), {"-a", *argument});
        }
      }
    }
  }
  return arguments;
}

bool can_run_alone(const std::vector<Subbench>& declared, const State& state) {
  const auto is_chosen = [](const Axis& axis, const Coordinate& value) {
    return axis.values.size() == 1 || axis_argument(axis, {value}).has_value();
  };
  return std::ranges::equal(declared[state.subbench].axes, state.point, is_chosen);
}

}  // namespace tunedb
