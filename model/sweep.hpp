#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/axis.hpp"
#include "model/goal_text.hpp"
#include "model/run.hpp"
#include "model/samples.hpp"
#include "model/space.hpp"

namespace tunedb {

// How CMP's time stands to REF's.
enum class Status : uint8_t { fast, slow, same, ambiguous, unusable };
// FAST, SLOW, SAME, AMBG or ????.
std::string_view name_of(Status status);
std::optional<Status> status_named(std::string_view name);

// Named numbers that a measurement carries besides its time, such as an error or a count of registers.
using Metrics = std::map<std::string, double, std::less<>>;

// Every value that each metric had, one for each turn or launch that reported it.
using MetricValues = std::map<std::string, std::vector<double>>;

// The extremes of a metric. Which of the two is the worst depends on what is required of it.
struct MetricRange {
  double least = 0;
  double greatest = 0;
};
using MetricRanges = std::map<std::string, MetricRange, std::less<>>;

// The name under which a measurement's own time stands among the metrics.
inline constexpr std::string_view time_metric = "time";

// The GPU or CPU that a sweep was measured on.
struct Device {
  std::string name;  // the model, as CCCL names it: "H100 80GB HBM3 (5120, 132, eccon)"
  std::string card;  // the physical one; empty where the source does not say
  std::string driver;
  double peak_bandwidth = unknown;  // bytes a second
  bool is_cpu = false;
  int architecture = 0;  // It is 90 for sm_90, and 0 if it is not recorded.
};

// How a trial ended. docs/sweeping.md explains each.
enum class Outcome { ok, partial, build_failed, build_timeout, run_failed, run_timeout, dropped, duplicate };
std::string_view name_of(Outcome outcome);
std::optional<Outcome> outcome_named(std::string_view name);
bool is_failure(Outcome outcome);

// A sub-benchmark of a sweep, at one value of each axis.
struct State {
  uint32_t subbench = 0;
  Point point;
  bool is_removed = false;  // The benchmark once declared it and no longer does, so no score counts it.

  // This tells apart the states of one benchmark, whose sub-benchmarks are numbered alike.
  std::string key() const { return std::to_string(subbench) + ' ' + identity(point); }
  bool operator==(const State& other) const { return subbench == other.subbench && point == other.point; }
};

// The timing of one state in one process.
struct Measurement {
  static constexpr int64_t no_samples = INT64_MIN;

  uint32_t state = 0;
  uint32_t count = 0;            // 0 where only the samples can tell
  int64_t locator = no_samples;  // where the sweep's source keeps them
  double center = unknown;       // The level of its samples, which scores use. Older files hold the median.
  double mean = unknown;
  double noise = unknown;
  double item_rate = unknown;
  double bytes_per_second = unknown;
  double bandwidth = unknown;  // as a share of the peak
  // The time of the base that took turns with this variant; unknown if none did.
  double base_time = unknown;
  std::shared_ptr<const Metrics> metrics;  // Null if it has none.
  // It lists the metrics whose values changed from turn to turn, and is null if none did.
  std::shared_ptr<const MetricRanges> ranges;
  std::optional<Status> verdict;  // What a verification decided of this state, against base.

  bool has_samples() const { return locator != no_samples; }
  // Sets count, center, mean and noise.
  void summarize(const std::vector<float>& times);
  // Sets `ranges`, and each metric to its median, or to NaN if it was NaN even once.
  void summarize_metrics(const MetricValues& observed);
};

// A state that a trial has no time for, and the reason.
struct Skip {
  static constexpr std::string_view no_samples = "No samples";

  uint32_t state = 0;
  std::string reason;

  // Whether the state went wrong, as opposed to not applying.
  bool is_failure() const { return reason.starts_with("Unexpected error") || reason.starts_with(no_samples); }
};

// One attempt at a variant for one workload: its build and, if that worked, its part in one group of
// measurements. It holds each state at most once.
struct Trial {
  std::string variant;
  uint32_t workload = 0;
  Outcome outcome = Outcome::ok;
  double finished = 0;  // seconds since 1970; 0 if not recorded
  double build_time = unknown;
  double run_time = unknown;
  std::string message;
  int64_t locator = 0;  // where the sweep's source keeps its notes
  std::vector<Measurement> measurements;
  std::vector<Skip> skips;
  bool verifies = false;  // measured after the variant was chosen, so free of the luck that chose it
  // A search took only a handful of samples. Such a trial counts until the variant is measured in full.
  bool is_brief = false;
  uint32_t batch = 1;  // How many variants shared the compile; `build_time` is this one's share.
  // The relative deviation of base's times from turn to turn, if base took several turns beside this trial.
  double base_spread = unknown;
  // The relative standard error of this trial's speedups, if it took enough turns with base to tell.
  double pairing_error = unknown;
  int64_t run = 0;  // The invocation that measured it, in a tunedb database; 0 if that is not recorded.
  // The objective and the margin by which its measurements got their verdicts, if they have any.
  std::string judged_by;
  double margin = unknown;
  // It is "base" if its output agreed with base's, "own" if only the benchmark's check passed, else empty.
  std::string checked;
  std::string check_note;  // How the output was checked, or why it was not.

  bool is_base() const { return variant == base_label; }
  bool replaces_brief_ones() const { return !is_brief && !measurements.empty(); }
};

// The bulky part of a trial, which is read only on request.
struct TrialNotes {
  std::string build_log;
  std::string run_log;
  std::string command;
  std::string origin;  // the file that it was imported from
};

// Samples as a database keeps them.
struct PackedSamples {
  std::string times;
  std::string clocks;
};

struct Sweep;

// Fetches what a reader leaves in its file. Safe to call from several threads.
// A damaged record throws an Error that names the file and the place.
class Source {
public:
  virtual ~Source() = default;
  virtual Samples samples(const Sweep& sweep, const Measurement& measurement) const = 0;
  // None unless the file keeps them in that form.
  virtual std::optional<PackedSamples> packed(const Sweep& /*sweep*/,
                                              const Measurement& /*measurement*/) const {
    return std::nullopt;
  }
  virtual TrialNotes notes(const Trial& /*trial*/) const { return {}; }
};

// All that one file holds of one benchmark, built from the same sources and measured on one card.
// Every reader yields these, so nothing above them knows a file format.
struct Sweep {
  int64_t id = 0;  // in a tunedb database
  std::string file;
  std::string benchmark;
  std::string toolkit;
  std::string revision;     // the registry's
  std::string fingerprint;  // of the sources and flags; empty if not recorded
  std::string label;        // the revision, with a suffix where edits made several of one name
  Device device;
  std::optional<Space> space;
  double base_build_time = unknown;
  std::vector<Subbench> subbenches;
  std::vector<State> states;
  std::vector<Point> workloads;
  std::list<Trial> trials;  // in the order of measuring; adding one moves no other
  std::shared_ptr<const Source> source;

  // These find what is there, or add it.
  uint32_t add_subbench(const Subbench& subbench);
  uint32_t add_state(uint32_t subbench, const Point& point);
  uint32_t add_workload(const Point& workload);

  const std::string& subbench_name(uint32_t state) const { return subbenches[states[state].subbench].name; }
  // Equal for the same state in any sweep of this benchmark.
  std::string state_key(uint32_t state) const;
  std::string describe_state(uint32_t state) const;
  Samples samples(const Measurement& measurement) const;
  // The commit of one of its runs; without a hash if it is not known.
  const Commit& commit_of(int64_t run) const;
  // The typed values that a variant's label stands for.
  NamedValues values_in(std::string_view variant) const;

  // The arguments that the user passed on to the benchmark; none if they are not recorded.
  std::optional<std::string> arguments;
  double last_run = 0;  // When a measuring command last worked on it, in seconds since 1970; 0 if unknown.
  std::set<std::string, std::less<>> maximized;  // The metrics of which a higher value is better.
  std::map<int64_t, RunRecord> runs;  // The runs that its trials and profiles name, by their number.
  StoredGoal goal;
  // Build directories and CCCL's files are scored by the arithmetic mean of speedups, as CCCL scores them.
  // All others take the geometric mean.
  bool has_cccl_score = false;

  std::unordered_map<std::string, uint32_t> state_by_key;  // filled by add_state when it first needs it
};

std::string state_key(std::string_view subbench, const Point& point);

// Sets each sweep's label. Of one revision on one model, the sources seen first keep the plain name, and
// results without a fingerprint count as theirs.
void label_revisions(std::vector<Sweep>& sweeps);

// "cub.bench.reduce.sum[T{ct}=I8]".
std::string title_of(std::string_view benchmark, const Point& workload);
// The name that CCCL gives a state in its dump and its PERF lines.
std::string cccl_state_name(std::string_view benchmark, std::string_view subbench, const Point& state);

// A GPU's compute capability, as 90 for sm_90; 0 if it is unknown. CCCL's databases and profilers' files
// record only the name, so the well-known models are also known by that.
int architecture_of(const Device& device);

// "H100 80GB HBM3" for "H100 80GB HBM3 (5120, 132, eccon)".
std::string_view model_name(std::string_view device_name);

}  // namespace tunedb
