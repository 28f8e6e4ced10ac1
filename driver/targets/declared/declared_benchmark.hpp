#pragma once

#include "driver/engine/benchmark_list.hpp"
#include "model/sweep.hpp"

namespace tunedb {

// A list of values, or text that spells a range as a %RANGE% comment does.
using GivenValues = std::variant<std::vector<Value>, std::string>;

// What a manifest or a Python file says of one benchmark, apart from how it is built and run.
struct DeclaredBenchmark {
  std::string name;
  bool is_for_gpu = false;
  Space space;
  std::vector<Axis> axes;
  std::map<std::string, std::vector<Value>> typed_axis_values;  // By the axis's name, in the axis's order.
  std::set<std::string, std::less<>> maximized;
  GoalText goal;
  std::vector<std::string> sources;  // Patterns for the files whose edits start a new revision.

  // These seven throw Error, with the cause and the remedy but not the place.
  void set_name(const std::string& text);
  // Base takes the value that is given first, unless `set_base` says otherwise.
  void add_parameter(const std::string& label, const GivenValues& given);
  void add_axis(const std::string& axis_name, const GivenValues& given);
  void set_base(const std::string& parameter, Value value);
  void add_condition(const std::string& text);
  void set_objective(const std::string& text);
  void add_requirement(const std::string& text);

  // The names of the parameters, and those of the axes without their marks.
  std::vector<std::string> names() const;
  // The value of each parameter, in their order. Without a variant they are base's.
  NamedValues values_of(const Variant* variant) const;
  // The value that a coordinate stands for, with the type that it was declared with.
  Value value_on_axis(const Coordinate& coordinate) const;
  // It has one sub-benchmark, which holds the axes, and no fingerprint yet.
  Sweep description() const;
};

// The benchmarks of a manifest or a Python file.
class DeclaredList : public BenchmarkList {
public:
  DeclaredList();
  void add(const DeclaredBenchmark& benchmark) { spaces_.emplace(benchmark.name, benchmark.space); }
  std::vector<std::string> benchmarks() const override;
  Space space(const std::string& benchmark) const override { return spaces_.at(benchmark); }

private:
  std::map<std::string, Space> spaces_;
};

}  // namespace tunedb
