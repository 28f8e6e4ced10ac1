#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/sweep.hpp"
#include "util/error.hpp"
#include "util/files.hpp"

// What an NVBench executable writes, in today's layouts or those of 2021. The parsers throw Error, which says
// where in the text it went wrong.
namespace tunedb::nvbench {

inline constexpr size_t most_json_bytes = size_t{512} << 20;

// A device as an executable lists it.
struct ListedDevice {
  int index = 0;
  Device device;
  std::string alone;  // the CUDA_VISIBLE_DEVICES that leaves only it; empty if that is so already
};

// A file of samples beside NVBench's JSON.
struct Sidecar {
  std::string filename;
  int64_t count = -1;  // -1 if it is not stated
};

// What NVBench reports of one state.
struct StateResult {
  std::string subbench;
  Point point;
  std::optional<int> device;  // none for a state that ran on the CPU
  std::optional<std::string> skip_reason;
  Measurement summary;
  std::vector<std::string> maximized;  // Those of the summary's metrics of which higher is better.
  std::optional<Sidecar> times;        // its filename is empty if NVBench could not write it
  std::optional<Sidecar> clocks;
  // The mean time and the count of back-to-back (hot) launches, which have no samples. A state that has only
  // these also has a `skip_reason`, as its `summary` is empty.
  std::optional<Measurement> batch;
  bool is_batch_only = false;
  // What tunedb's harness says of the benchmark's check: "before", "before and after" or "failed after" the
  // samples.
  std::string check;
  bool has_unusable_time = false;  // A time is stated, but it is zero or negative.

  // Drops the times that cannot be, and sets `skip_reason` if neither a cold time nor samples are left.
  void skip_if_untimed();
};

// The metrics that any NVBench state may have: the mean time of back-to-back launches, and the mean time of a
// cold launch as the CPU saw it.
inline constexpr std::string_view batch_time_metric = "batch_time";
inline constexpr std::string_view cpu_time_metric = "cpu_time";
// The metric that a summary with this column title becomes: "Peak Memory" gives peak_memory.
std::string metric_named(std::string_view title);

// All that one file of NVBench holds.
struct Result {
  std::string executable;
  std::vector<ListedDevice> devices;
  std::vector<Subbench> subbenches;
  std::vector<StateResult> states;
};

std::vector<ListedDevice> parse_device_list(std::string_view text);
// Benchmarks that share a name get distinct ones; see nvbench_namesakes.hpp.
std::vector<Subbench> parse_benchmark_list(std::string_view text);
// States are in the order of the run, and are named and spelled as in `declared`, where it has their axes.
Result parse_result(std::string_view text, const std::vector<Subbench>& declared = {});

// Whether the start of a file holds NVBench's header.
bool has_csv_header(std::string_view text);
// Reads what --csv wrote, also after a spreadsheet has saved it.
Result parse_csv(const fs::path& path, std::string_view text);

// The samples that `--jsonbin` wrote beside a result, also after it was moved or renamed with its folders.
// Throws Error if the times cannot be had. Clocks that cannot are left out, with a warning.
Samples read_sidecars(const fs::path& json_file, const StateResult& state);

}  // namespace tunedb::nvbench
