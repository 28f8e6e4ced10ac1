#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tunedb {

// A value on one axis, spelled as CCCL spells it: with `pow2`, "28" means 2^28.
struct Coordinate {
  std::string axis;  // with its marks: "Elements{io}"
  std::string value;
  bool pow2 = false;

  std::string column() const;  // "Elements{io}[pow2]"
  std::optional<double> number() const;
  std::string plain_value() const;  // "268435456"
  std::string shown_value() const;  // "2^28"
  bool operator==(const Coordinate&) const = default;
};

Coordinate coordinate_in_column(std::string_view column, std::string_view value);

// The coordinates of a state, or of a compile-time workload, in the order of the axes.
using Point = std::vector<Coordinate>;

bool is_compile_time(std::string_view axis);
bool is_importance_ordered(std::string_view axis);
// "Elements" for "Elements{io}".
std::string_view unmarked(std::string_view axis);

// An importance-ordered axis, or a count of elements.
bool is_size(std::string_view axis);
// The product of its sizes.
double size_of(const Point& state);

Point workload_of(const Point& state);
Point run_time_part(const Point& state);
// "T{ct}=I8, Elements{io}[pow2]=28".
std::string describe(const Point& point);
// Equal for the same point, whatever the order of its axes and whether or not they use [pow2].
std::string identity(const Point& point);

// What the values of an axis are.
enum class AxisKind { unstated, type, integer, real, string };
std::string_view name_of(AxisKind kind);
AxisKind axis_kind_named(std::string_view name);

// One value that an axis declares.
struct AxisValue {
  std::string text;
  std::string description;  // of a type: its C++ name
  std::string exact;        // of a real, whose text has only five digits
  bool operator==(const AxisValue&) const = default;
};

// A property of a benchmark's input, such as its size, with its values.
struct Axis {
  std::string name;
  AxisKind kind = AxisKind::unstated;
  bool pow2 = false;
  std::vector<AxisValue> values;

  std::string column() const;
  Coordinate at(size_t index) const { return {name, values[index].text, pow2}; }
  std::optional<size_t> find(const Coordinate& coordinate) const;
  // Its own index, or that of the nearest number; past the end for unknown text.
  size_t nearest(const Coordinate& coordinate) const;
  // Spells a number as this axis would.
  Coordinate coordinate_for(double number) const;
  // Orders the values ascending if all are numbers.
  void sort_numbers();
  bool operator==(const Axis&) const = default;
};

// One of the kernels that a benchmark times, with its axes.
struct Subbench {
  std::string name;
  std::vector<Axis> axes;
  bool declared = false;  // the benchmark listed these values; otherwise they are those seen in results
  // If there are any, no other combination of the axes' values is a state. The store does not keep them.
  std::vector<Point> listed_states;

  const Axis* axis(std::string_view axis_name) const;
  // A state's share in the score, before normalising.
  double weight(const Point& state) const;
  // Sorts states as their axes are declared, the importance-ordered ones first.
  double position(const Point& state) const;
  // Takes in what another source knows of the same sub-benchmark. A declaration wins over values seen.
  void merge(const Subbench& other);
  bool operator==(const Subbench&) const = default;
};

}  // namespace tunedb
