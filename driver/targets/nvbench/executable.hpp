#pragma once

#include <unordered_map>

#include "db/formats/nvbench_json.hpp"
#include "driver/engine/runner.hpp"
#include "util/process.hpp"

// Talking to a benchmark's executable, in NVBench's protocol.
namespace tunedb {

// What an executable says of itself.
struct BenchmarkListing {
  std::vector<Subbench> subbenches;
  bool takes_turns = false;  // Whether it has tunedb's harness, in a release that knows turns and batches.
  std::vector<Card> cards;
};

// It is shown no card but those that `wanted_devices` picks. Throws Error.
BenchmarkListing list_benchmark(const fs::path& executable, const std::string& wanted_devices);

// Adds a sub-benchmark for the batch times of each: NVBench's mean time of launches back to back.
void add_batch_time_subbenches(std::vector<Subbench>& declared);
// The -b and -a arguments that run these states. One run gives a state's batch time too.
std::vector<std::string> selection_of(const std::vector<Subbench>& declared,
                                      const std::vector<State>& states);
// Whether its --help lists a flag.
bool knows_flag(const fs::path& executable, std::string_view flag);

// The result file of a process, with its states found by name.
class ResultFile {
public:
  // Throws Error.
  ResultFile(const fs::path& folder, const std::vector<Subbench>& declared);

  // The places in `states`, in the order of running, at which a state was measured. Throws Error if it never
  // was.
  const std::vector<size_t>& places_of(const std::string& subbench, const Point& point) const;
  // A batch time has no samples.
  Samples samples_at(size_t place) const;

  std::vector<nvbench::StateResult> states;

private:
  fs::path path_;
  std::unordered_map<std::string, std::vector<size_t>> places_;
};

// One process that measures some states of one variant.
struct Invocation {
  fs::path executable;
  fs::path folder;  // It is empty and its own, so that no earlier result can be taken for this one's.
  Card card;
  std::vector<std::string> user_arguments;
  const std::vector<Subbench>* declared = nullptr;
  std::vector<State> states;
  bool may_lack_memory = false;  // A state that does is then skipped, and fails nothing.

  Command command() const;
  // The same with other -b and -a arguments.
  Command command_selecting(const std::vector<std::string>& selection) const;
  // Its result file; none if the process failed or the file cannot be read.
  std::optional<ResultFile> results_after(const Exit& exit, const std::vector<Subbench>& in_file) const;
  // Gives its outcome, results and log. The results' states are indices into `states`. A failure has no
  // results, so that a variant which is wrong somewhere cannot win.
  TrialRecord record_after(const Exit& exit) const;
  // The same for a process that ended well, and whose file may hold other variants too.
  TrialRecord record_after(const Exit& exit, const ResultFile& file) const;
};

// The user's arguments, with a stopping criterion that is content with this many samples in place of theirs.
std::vector<std::string> with_few_samples(const std::vector<std::string>& arguments, size_t samples);
// Whether the user's arguments choose a stopping criterion, or set a parameter of one.
bool sets_criterion(const std::vector<std::string>& arguments);

}  // namespace tunedb
