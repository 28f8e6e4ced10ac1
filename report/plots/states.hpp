#pragma once

#include "model/axis.hpp"

// How charts name and order states.
namespace tunedb {

// Short names for states, without the part that they share.
struct StateNames {
  std::string common;                 // what all of them share
  std::vector<std::string> distinct;  // the rest of each
};

StateNames names_of_states(const std::vector<Point>& states);
// With the variant as one more axis, which goes unnamed if all states are base's.
Point with_variant(Point state, std::string_view variant);

// Numbers by size, and I8 before I16.
bool value_precedes(const Coordinate& a, const Coordinate& b);

// A number of columns, with which a grid of these states has one axis running across it, if one fits.
size_t grid_columns(const std::vector<Point>& states);

// The parts that are not empty, each ended with a full stop.
std::string sentences(const std::vector<std::string>& parts);

}  // namespace tunedb
