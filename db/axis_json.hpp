#pragma once

#include <map>

#include <string>
#include <string_view>
#include <vector>

#include "model/axis.hpp"

// Points and axes as databases keep them. The readers throw Error.
namespace tunedb {

// {"T{ct}":"I8","Elements{io}[pow2]":"28"}
std::string point_json(const Point& point);
Point point_from_json(std::string_view text);

std::string axes_json(const std::vector<Axis>& axes);
std::vector<Axis> axes_from_json(std::string_view text);

// {"T{ct}":["I8","I32"]}, in CCCL's `axes` table.
std::vector<Axis> axes_from_cccl_json(std::string_view text);

// An object whose members are all text.
std::string texts_json(const std::map<std::string, std::string>& texts);
std::map<std::string, std::string> texts_from_json(std::string_view text);

}  // namespace tunedb
