#include "db/axis_json.hpp"

#include "db/json.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

std::string compact_json(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// Converts each member of the object, or element of the array, that `text` holds.
template <class Value, class Convert>
std::vector<Value> read_each(std::string_view text, Convert convert) {
  try {
    std::vector<Value> values;
    const Json json = parse_json(text);
    for (const auto& item : json.items()) values.push_back(convert(item.key(), item.value()));
    return values;
  } catch (const Json::exception& error) {
    throw Error("the axes '{}' are malformed: {}", one_line(text, 60), reason_of(error));
  }
}

}  // namespace

std::string point_json(const Point& point) {
  Json json = Json::object();
  for (const Coordinate& coordinate : point) json[coordinate.column()] = coordinate.value;
  return compact_json(json);
}

Point point_from_json(std::string_view text) {
  return read_each<Coordinate>(text, [](const std::string& column, const Json& value) {
    return coordinate_in_column(column, value.get<std::string>());
  });
}

std::string texts_json(const std::map<std::string, std::string>& texts) { return compact_json(texts); }

std::map<std::string, std::string> texts_from_json(std::string_view text) {
  const auto entries = read_each<std::pair<std::string, std::string>>(
      text,
      [](const std::string& key, const Json& value) { return std::pair(key, value.get<std::string>()); });
  return {entries.begin(), entries.end()};
}

std::string axes_json(const std::vector<Axis>& axes) {
  Json json = Json::array();
  for (const Axis& axis : axes) {
    Json values = Json::array();
    for (const AxisValue& value : axis.values) {
      values.push_back({{"text", value.text}});
      if (!value.description.empty()) values.back()["description"] = value.description;
      if (!value.exact.empty()) values.back()["exact"] = value.exact;
    }
    json.push_back(
        {{"name", axis.name}, {"type", name_of(axis.kind)}, {"pow2", axis.pow2}, {"values", values}});
  }
  return compact_json(json);
}

std::vector<Axis> axes_from_json(std::string_view text) {
  return read_each<Axis>(text, [](const std::string& /*index*/, const Json& json) {
    Axis axis{json.at("name").get<std::string>(), axis_kind_named(json.at("type").get<std::string>()),
              json.at("pow2").get<bool>()};
    for (const Json& value : json.at("values")) {
      axis.values.push_back(
          {value.at("text").get<std::string>(), value.value("description", ""), value.value("exact", "")});
    }
    return axis;
  });
}

std::vector<Axis> axes_from_cccl_json(std::string_view text) {
  return read_each<Axis>(text, [](const std::string& column, const Json& values) {
    const Coordinate name = coordinate_in_column(column, "");
    Axis axis{name.axis, AxisKind::unstated, name.pow2};
    for (const Json& value : values) axis.values.push_back({value.get<std::string>()});
    return axis;
  });
}

}  // namespace tunedb
