#pragma once

#include "driver/engine/target.hpp"
#include "driver/inputs/dependency_tracker.hpp"
#include "model/sweep.hpp"

namespace tunedb {

// A list of values, or text that spells a range as a %RANGE% comment does.
using GivenValues = std::variant<std::vector<Value>, std::string>;

// The entries of `variants` or `states`, each with a value for every name.
using ListedRows = std::vector<NamedValues>;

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

  std::vector<Point> listed_states;
  std::vector<std::string> conditions_on_states;  // These name an axis, so they are not the space's.

  // These throw Error, with the cause and the remedy but not the place.
  void set_name(const std::string& text);
  // Base takes the value that is given first, unless `set_base` says otherwise.
  void add_parameter(const std::string& label, const GivenValues& given);
  void add_axis(const std::string& axis_name, const GivenValues& given);
  // These two stand in place of the two before. Base is the first variant, unless `set_base` says otherwise.
  void set_variants(const ListedRows& rows);
  void set_states(const ListedRows& rows);
  void set_base(const std::string& parameter, Value value);
  void add_condition(const std::string& text);
  void set_objective(const std::string& text);
  void add_requirement(const std::string& text);

  // The names of the parameters, and those of the axes without their marks.
  std::vector<std::string> names() const;
  // The value of each parameter, in their order. Without a variant they are base's.
  NamedValues values_of(const Variant* variant) const;
  // The first value of each axis.
  Point first_state() const;
  // The value that a coordinate stands for, with the type that it was declared with.
  Value value_on_axis(const Coordinate& coordinate) const;
  // Why a variant is not to run in a state; none if it is. Base always runs.
  std::optional<std::string> reason_to_skip(const NamedValues& parameters, const Point& state) const;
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

// Adds base's values, and the files that the benchmark's `sources` name. Those are shell patterns such as
// `src/*.cpp`. A folder stands for all that it holds, and `**` for any depth of folders. Throws Error if a
// file that is named in full is missing.
void add_declared_inputs(const DeclaredBenchmark& benchmark, DependencyTracker& dependencies);

}  // namespace tunedb
