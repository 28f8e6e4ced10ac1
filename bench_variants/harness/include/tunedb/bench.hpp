// What a benchmark's source includes. The harness supplies main(), the command line and the reports.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tunedb/type_axis.hpp"

namespace tunedb::bench {

// Which way a metric improves.
enum class Better { lower, higher };

// One combination of axis values on one device.
class State {
public:
  virtual ~State() = default;

  [[nodiscard]] virtual std::int64_t get_int(std::string_view axis) const = 0;
  [[nodiscard]] virtual double get_float(std::string_view axis) const = 0;
  [[nodiscard]] virtual std::string get_string(std::string_view axis) const = 0;

  // The work of one launch, for the reported rates. Bytes are those read plus those written.
  virtual void set_work(std::size_t elements, std::size_t bytes) = 0;

  // Leaves the benchmark's function: this combination does not apply, which is no failure.
  [[noreturn]] void skip(std::string reason);

  // Launches once, asks `is_correct`, and only then times further launches. `tunedb verify` asks again after
  // them. GPU work goes to the default stream, and `launch` must not wait for it.
  virtual void measure(const std::function<void()>& launch, const std::function<bool()>& is_correct) = 0;
  // The same for a launch that changes its own input. `reset` restores that before every launch, untimed.
  void measure(const std::function<void()>& launch, const std::function<bool()>& is_correct,
               const std::function<void()>& reset) {
    set_reset(reset);
    measure(launch, is_correct);
  }

  // Reports a number beside the time, such as an error, for --objective, --require and --pareto. It may be
  // called before, after or inside `measure`, and a later value replaces an earlier one. The name is made of
  // letters, digits and underscores.
  void set_metric(std::string_view name, double value, Better better = Better::lower) {
    record_metric(name, value, better);
  }

private:
  // These are not pure, so that a State for a test can leave them out.
  virtual void set_reset(const std::function<void()>& /*reset*/) {}
  virtual void record_metric(std::string_view /*name*/, double /*value*/, Better /*better*/) {}
};

struct Definition;
struct Catalog;

// A handle for adding run-time axes. Ending a name in `{io}` makes later values weigh more in a score.
class Benchmark {
public:
  explicit Benchmark(Definition& definition) : definition_(&definition) {}

  Benchmark int_axis(std::string name, const std::vector<std::int64_t>& values);
  Benchmark pow2_axis(std::string name, const std::vector<std::int64_t>& exponents);
  Benchmark float_axis(std::string name, const std::vector<double>& values);
  Benchmark string_axis(std::string name, const std::vector<std::string>& values);

private:
  Definition* definition_;
};

// The sub-benchmarks of one executable.
class Suite {
public:
  explicit Suite(Catalog& catalog) : catalog_(&catalog) {}

  // `body` takes a State&. With TUNEDB_TYPES axes it is TUNEDB_TEMPLATE(f), f having a parameter for each.
  template <class Function, class... TypeAxes>
  Benchmark add(std::string name, Function body, TypeAxes... type_axes) {
    std::vector<Body> bodies;
    instantiate(bodies, body, detail::TypeAxis<>{}, type_axes...);
    return define(std::move(name), {type_axes.describe()...}, std::move(bodies));
  }

private:
  using Body = std::function<void(State&)>;

  template <class Function, class... Chosen>
  static void instantiate(std::vector<Body>& bodies, Function body, detail::TypeAxis<Chosen...>) {
    if constexpr (sizeof...(Chosen) == 0) {
      bodies.emplace_back(body);
    } else {
      bodies.emplace_back([body](State& state) { body.template operator()<Chosen...>(state); });
    }
  }

  template <class Function, class... Chosen, class... Types, class... Rest>
  static void instantiate(std::vector<Body>& bodies, Function body, detail::TypeAxis<Chosen...>,
                          detail::TypeAxis<Types...>, Rest... rest) {
    (instantiate(bodies, body, detail::TypeAxis<Chosen..., Types>{}, rest...), ...);
  }

  Benchmark define(std::string name, const std::vector<detail::TypeAxisNames>& type_axes,
                   std::vector<Body> bodies);

  Catalog* catalog_;
};

// Each benchmark's source defines this.
void declare(Suite& suite);

}  // namespace tunedb::bench
