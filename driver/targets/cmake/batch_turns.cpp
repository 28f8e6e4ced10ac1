#include "driver/targets/cmake/batch_turns.hpp"

#include <algorithm>

#include "driver/engine/recorder.hpp"
#include "driver/targets/cmake/batch/batch_source.hpp"
#include "model/level.hpp"
#include "util/ranges.hpp"

namespace tunedb {
namespace {

constexpr size_t members_for_each_steady_turn = 16;
constexpr size_t members_for_each_wandering_turn = 2;
// Beyond this many -b, the command line would grow too long, and a turn is all states.
constexpr size_t most_selections = 4000;

}  // namespace

BatchTurns::BatchTurns(const std::vector<Subbench>& declared, const std::vector<size_t>& members,
                       std::optional<size_t> base, bool base_wanders)
    : base_(base) {
  // Base runs in the middle of each stretch of members. It never runs first, so that anything which the first
  // member leaves behind in a library shows in base's time.
  const size_t stretch = base_wanders ? members_for_each_wandering_turn : members_for_each_steady_turn;
  for (size_t first = 0; first < members.size(); first += stretch) {
    const size_t count = std::min(stretch, members.size() - first);
    for (size_t i = 0; i < count; ++i) {
      order_.push_back(members[first + i]);
      if (base && i == (count - 1) / 2) order_.push_back(*base);
    }
  }
  for (const size_t member : order_) {
    const auto [entry, is_new] = declared_.try_emplace(member, declared);
    if (!is_new) continue;
    for (Subbench& subbench : entry->second) subbench.name.insert(0, member_tag(member) + '/');
  }
}

std::vector<Subbench> BatchTurns::declared_by_all() const {
  std::vector<Subbench> all;
  for (const auto& [member, of_member] : declared_) append(all, of_member);
  return all;
}

std::vector<std::string> BatchTurns::selection(const std::vector<State>& states) const {
  std::vector<std::vector<State>> turns = {states};
  if (states.size() * order_.size() <= most_selections) {
    turns.clear();
    // Where NVBench's syntax cannot select a state alone, one selection runs several.
    std::set<std::vector<std::string>> selected;
    for (const State& state : states) {
      if (selected.insert(selection_of(declared_by(order_.front()), {state})).second)
        turns.push_back({state});
    }
  }
  std::vector<std::string> arguments;
  for (const std::vector<State>& turn : turns) {
    for (const size_t member : order_) append(arguments, selection_of(declared_by(member), turn));
  }
  return arguments;
}

const std::vector<size_t>& BatchTurns::places_in(const ResultFile& file, size_t member,
                                                 const State& state) const {
  return file.places_of(declared_by(member)[state.subbench].name, state.point);
}

double BatchTurns::time_at(const ResultFile& file, size_t place) const {
  if (const auto found = times_.find(place); found != times_.end()) return found->second;
  const nvbench::StateResult& state = file.states[place];
  if (state.skip_reason) throw Error("{}", state_failure_cause(*state.skip_reason, state.point));
  return times_[place] = state.is_batch_only ? state.summary.center : median(file.samples_at(place).times);
}

std::vector<double> BatchTurns::base_times(const ResultFile& file, const std::vector<State>& states) const {
  std::vector<double> medians;
  for (const State& state : states) {
    std::vector<double> times;
    for (const size_t place : places_in(file, *base_, state)) times.push_back(time_at(file, place));
    medians.push_back(median(std::move(times)));
  }
  return medians;
}

void BatchTurns::pair_with_base(const ResultFile& file, const std::vector<State>& states, size_t member,
                                Trial& trial) const {
  Moments variances;
  for (Measurement& measurement : trial.measurements) {
    const size_t place_in_file = places_in(file, member, states[measurement.state]).front();
    const std::vector<size_t>& turns = places_in(file, *base_, states[measurement.state]);
    // Between two turns of base, its time is taken to change evenly.
    const auto after = std::min(std::ranges::upper_bound(turns, place_in_file), turns.end() - 1);
    const auto before = *after > place_in_file && after != turns.begin() ? after - 1 : after;
    const double share = before == after ? 0
                                         : static_cast<double>(place_in_file - *before) /
                                               static_cast<double>(*after - *before);
    measurement.base_time = std::lerp(time_at(file, *before), time_at(file, *after), share);
    Moments log_times{std::log(measurement.base_time)};
    for (const size_t place : turns) log_times.add(std::log(time_at(file, place)));
    if (turns.size() > 1) variances.add(log_times.variance());
  }
  trial.base_spread = std::sqrt(variances.mean());
}

}  // namespace tunedb
