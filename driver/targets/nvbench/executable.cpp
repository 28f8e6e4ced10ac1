#include "driver/targets/nvbench/executable.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "db/sample_codec.hpp"
#include "driver/engine/recorder.hpp"
#include "driver/processes/diagnosis.hpp"
#include "driver/targets/nvbench/state_arguments.hpp"
#include "model/sweep.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr const char* result_name = "result.json";
constexpr std::string_view batch_time_ending = " (batch)";

// NVBench opens every card that it sees, even to print a list. So it sees only `card`, unless that is null.
template <class Parse>
auto listing(const fs::path& executable, const char* flag, const Card* card, Parse parse) {
  Command command{.arguments = {executable, flag}, .timeout = 300, .keep_stdout = true};
  std::optional<CardLock> lock;
  if (card != nullptr) command.environment.push_back("CUDA_VISIBLE_DEVICES=" + card->alone);
  if (card != nullptr && card->admits_one_process) lock.emplace(card->device).lock();
  const Exit exit = run_process(command);
  const std::string name = executable.filename();
  if (!exit.succeeded() && found_no_device(exit)) {
    throw MachineError("{} finds no GPU ({}); check nvidia-smi and CUDA_VISIBLE_DEVICES", name,
                       run_failure_cause(exit));
  }
  if (!exit.succeeded())
    throw Error("{} cannot start ({}); run it with {} to see why", name, run_failure_cause(exit), flag);
  try {
    auto listed = parse(exit.output);
    if (listed.empty()) throw Error("it is empty");
    return listed;
  } catch (const Error& cause) {
    throw Error("{} {} gave no list: {}; it must be built on NVBench from 2024-01 or later", name, flag,
                cause.what());
  }
}

std::vector<Card> listed_cards(const fs::path& executable, const Card* only) {
  std::vector<Card> cards;
  for (const nvbench::ListedDevice& listed :
       listing(executable, "--jsonlist-devices", only, nvbench::parse_device_list))
    cards.push_back({listed.index, listed.device});
  return cards;
}

// NVBench lists no UUID, and for a slice CUDA's runtime may give that of the whole card.
bool is_same_device(const Device& listed, const Device& of_driver) {
  return model_name(listed.name) == of_driver.name &&
         (listed.card.empty() || listed.card == of_driver.card || of_driver.card.starts_with("MIG-"));
}

// The driver's cards, of which the wanted ones are named as the executable names them.
std::vector<Card> cards_of(const fs::path& executable, const std::vector<Card>& wanted) {
  if (wanted.empty()) return listed_cards(executable, nullptr);
  std::vector<Card> cards = cuda_cards();
  for (const Card& card : wanted) {
    const std::vector<Card> listed = listed_cards(executable, &card);
    // It runs on the CPU, or behind a command that shows it other cards than ours.
    if (listed.size() != 1 || !is_same_device(listed.front().device, card.device))
      return listed_cards(executable, nullptr);
    Device& device = cards[static_cast<size_t>(card.index)].device = listed.front().device;
    device.card = card.device.card;
    if (device.driver.empty()) device.driver = card.device.driver;
  }
  return cards;
}

// NVBench refuses a second criterion, and the flags of one that is not chosen.
bool chooses_criterion(const std::vector<std::string>& arguments) {
  return std::ranges::any_of(arguments, [](const std::string& argument) {
    return argument == "--stopping-criterion" || argument == "--min-time" || argument == "--max-noise";
  });
}

bool is_criterion_flag(const std::string& argument) {
  constexpr std::array flags = {"--stopping-criterion", "--min-time", "--max-noise",
                                "--max-angle",          "--min-r2",   "--target-samples"};
  return contains(flags, argument);
}

bool has_batch_times(const std::vector<Subbench>& declared) {
  return std::ranges::any_of(declared, [&](const Subbench& subbench) {
    return subbench.name == declared.front().name + std::string(batch_time_ending);
  });
}

// Puts after each state another that holds its batch time.
std::vector<nvbench::StateResult> with_batch_times(const std::vector<nvbench::StateResult>& states) {
  std::vector<nvbench::StateResult> all;
  for (const nvbench::StateResult& state : states) {
    all.push_back(state);
    nvbench::StateResult& batch =
        all.emplace_back(nvbench::StateResult{state.subbench + std::string(batch_time_ending), state.point});
    batch.is_batch_only = true;
    if (state.batch) {
      batch.summary = *state.batch;
    } else {
      batch.skip_reason = "it has no batch time";
    }
  }
  return all;
}

void collect(const Invocation& invocation, const ResultFile& file, TrialRecord& record) {
  for (uint32_t index = 0; index < invocation.states.size(); ++index) {
    const State& state = invocation.states[index];
    const size_t place = file.places_of((*invocation.declared)[state.subbench].name, state.point).front();
    const nvbench::StateResult& reported = file.states[place];
    if (reported.skip_reason) {
      const Skip& skip = record.trial.skips.emplace_back(Skip{index, *reported.skip_reason});
      if (skip.is_failure() && !(invocation.may_lack_memory && lacks_device_memory(skip.reason))) {
        throw Error("{}", state_failure_cause(skip.reason, state.point));
      }
      continue;
    }
    const Samples samples = file.samples_at(place);
    Measurement& measurement = record.trial.measurements.emplace_back(reported.summary);
    measurement.state = index;
    if (!reported.check.empty()) {
      record.trial.checked = "own";
      record.trial.check_note = fmt::format("the benchmark's check passed {} the samples",
                                            reported.check == "failed after" ? "before" : reported.check);
    }
    record.maximized.insert(reported.maximized.begin(), reported.maximized.end());
    if (!samples.times.empty()) measurement.summarize(samples.times);
    record.samples.push_back(samples.times.empty() ? PackedSamples{} : pack(samples));
  }
}

// Makes a record from what `fill` finds, or from the Error that it throws.
TrialRecord record_of(const Invocation& invocation, const Exit& exit,
                      const std::function<void(TrialRecord&)>& fill) {
  TrialRecord record;
  try {
    fill(record);
  } catch (const Error& cause) {
    record = {};
    record.trial.outcome = exit.timed_out ? Outcome::run_timeout : Outcome::run_failed;
    record.trial.message = replace_all(cause.what(), invocation.folder.string() + '/', "");
  }
  record.trial.run_time = exit.seconds;
  std::vector<std::string> arguments = invocation.command().arguments;
  arguments.front() = invocation.executable.filename();
  record.notes.command = shell_command(arguments);
  // After a success the log is a table of what is stored anyway.
  constexpr size_t tail_bytes = 512;
  const bool keeps_all = is_failure(record.trial.outcome) || exit.log.size() <= tail_bytes;
  record.notes.run_log =
      keeps_all ? exit.log : exit.log.substr(exit.log.find('\n', exit.log.size() - tail_bytes) + 1);
  return record;
}

}  // namespace

BenchmarkListing list_benchmark(const fs::path& executable, const std::string& wanted_devices) {
  const std::vector<Card> wanted = wanted_cuda_cards(wanted_devices);
  const Card* const first = wanted.empty() ? nullptr : &wanted.front();
  bool takes_turns = false;
  std::vector<Subbench> subbenches =
      listing(executable, "--jsonlist-benches", first, [&](std::string_view text) {
        takes_turns = contains(text, "\"takes_turns\":");
        return nvbench::parse_benchmark_list(text);
      });
  return {std::move(subbenches), takes_turns, cards_of(executable, wanted)};
}

void add_batch_time_subbenches(std::vector<Subbench>& declared) {
  for (Subbench subbench : std::vector(declared)) {
    subbench.name += batch_time_ending;
    declared.push_back(std::move(subbench));
  }
}

std::vector<std::string> selection_of(const std::vector<Subbench>& declared,
                                      const std::vector<State>& states) {
  if (!has_batch_times(declared)) return state_arguments(declared, states);
  const auto listed_subbenches = static_cast<uint32_t>(declared.size() / 2);
  std::vector<State> to_run;
  std::set<std::string> seen;
  for (State state : states) {
    state.subbench %= listed_subbenches;
    if (seen.insert(state_key(declared[state.subbench].name, state.point)).second)
      to_run.push_back(std::move(state));
  }
  return state_arguments(declared, to_run);
}

bool knows_flag(const fs::path& executable, std::string_view flag) {
  return contains(
      run_process({.arguments = {executable, "--help"}, .timeout = 60, .keep_stdout = true}).output, flag);
}

ResultFile::ResultFile(const fs::path& folder, const std::vector<Subbench>& declared)
    : path_(folder / result_name) {
  if (!fs::exists(path_)) throw Error("it wrote no result");
  states = nvbench::parse_result(read_text(path_, nvbench::most_json_bytes), declared).states;
  if (has_batch_times(declared)) states = with_batch_times(states);
  for (size_t place = 0; place < states.size(); ++place)
    places_[state_key(states[place].subbench, states[place].point)].push_back(place);
}

const std::vector<size_t>& ResultFile::places_of(const std::string& subbench, const Point& point) const {
  const auto found = places_.find(state_key(subbench, point));
  if (found == places_.end()) throw Error("it left out the state {}", describe(point));
  return found->second;
}

Samples ResultFile::samples_at(size_t place) const {
  return states[place].is_batch_only ? Samples{} : nvbench::read_sidecars(path_, states[place]);
}

Command Invocation::command() const { return command_selecting(selection_of(*declared, states)); }

Command Invocation::command_selecting(const std::vector<std::string>& selection) const {
  std::vector<std::string> arguments = {executable, "--jsonbin", result_name, "-d",
                                        std::to_string(card.alone.empty() ? card.index : 0)};
  if (!chooses_criterion(user_arguments)) {
    const bool counts_samples = contains(user_arguments, "--target-samples");
    arguments.insert(arguments.end(), {"--stopping-criterion", counts_samples ? "sample-count" : "entropy"});
  }
  // Before the first -b, so that they hold for every sub-benchmark.
  append(arguments, user_arguments);
  append(arguments, selection);
  Command command{arguments, folder, {"CUDA_MODULE_LOADING=EAGER"}};
  // NVBench makes a context on every card that it sees, where others may be measuring.
  if (!card.alone.empty()) command.environment.push_back("CUDA_VISIBLE_DEVICES=" + card.alone);
  return command;
}

std::optional<ResultFile> Invocation::results_after(const Exit& exit,
                                                    const std::vector<Subbench>& in_file) const {
  if (!exit.succeeded()) return std::nullopt;
  try {
    return ResultFile(folder, in_file);
  } catch (const Error&) {
    return std::nullopt;
  }
}

TrialRecord Invocation::record_after(const Exit& exit) const {
  return record_of(*this, exit, [&](TrialRecord& record) {
    if (!exit.succeeded()) throw Error("{}", run_failure_cause(exit));
    collect(*this, ResultFile(folder, *declared), record);
  });
}

TrialRecord Invocation::record_after(const Exit& exit, const ResultFile& file) const {
  return record_of(*this, exit, [&](TrialRecord& record) { collect(*this, file, record); });
}

std::vector<std::string> with_few_samples(const std::vector<std::string>& arguments, size_t samples) {
  std::vector<std::string> changed;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (is_criterion_flag(arguments[i]) || arguments[i] == "--min-samples") {
      ++i;
    } else {
      changed.push_back(arguments[i]);
    }
  }
  // NVBench before 2026-05 has no criterion that counts samples, but this one is met at once.
  changed.insert(changed.end(), {"--stopping-criterion", "stdrel", "--min-time", "0", "--max-noise", "1000",
                                 "--min-samples", std::to_string(samples)});
  return changed;
}

bool sets_criterion(const std::vector<std::string>& arguments) {
  return std::ranges::any_of(arguments, is_criterion_flag);
}

}  // namespace tunedb
