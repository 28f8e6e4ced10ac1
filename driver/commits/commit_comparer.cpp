#include "driver/commits/commit_comparer.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "db/axis_json.hpp"
#include "util/hash.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

using Json = nlohmann::json;

std::string key_of_state(const std::string& benchmark, const std::string& subbench, const Point& point) {
  return benchmark + '\n' + state_key(subbench, point);
}

StateChange change_in(const Timings& timings, const Verdict& verdict, std::string failure) {
  return {timings.sweep->benchmark,
          timings.subbench(),
          timings.point(),
          verdict.status,
          verdict.diff,
          verdict.low,
          verdict.high,
          std::move(failure)};
}

Json journal_entry(const StateChange& change) {
  return {change.benchmark, change.subbench, point_json(change.point), change.status, change.diff, change.low,
          change.high,      change.failure};
}

StateChange change_from(const Json& entry) {
  const auto number = [&](size_t at) {
    return entry.at(at).is_null() ? unknown : entry.at(at).get<double>();
  };
  return {entry.at(0), entry.at(1), point_from_json(entry.at(2).get<std::string>()),
          entry.at(3), number(4),   number(5),
          number(6),   entry.at(7)};
}

}  // namespace

std::string StateChange::key() const { return key_of_state(benchmark, subbench, point); }

std::string StateChange::shown_diff() const {
  return std::isinf(diff) ? "no end in time" : fmt::format("{:+.1f}%", 100 * diff);
}

std::string StateChange::title() const {
  return title_of(subbench == base_label ? benchmark : benchmark + ' ' + subbench, point);
}

CommitComparer::CommitComparer(RevisionSettings settings, AbPlan plan, const std::string& question)
    : settings_(std::move(settings)),
      plan_(std::move(plan)),
      journal_(settings_.directory / ".tunedb/revisions" /
               fmt::format("bisect-{}.cbor", digest(question).substr(0, 16))) {
  if (fs::exists(journal_)) read_journal();
}

void CommitComparer::read_journal() {
  try {
    for (const auto& [asked, entries] : Json::from_cbor(read_file(journal_)).get<Json::object_t>())
      std::ranges::transform(entries, std::back_inserter(answers_[asked]), change_from);
    log::note("going on after {} of an earlier command", count_of(answers_.size(), "comparison"));
  } catch (const Json::exception&) {
    log::warn("{} is damaged, so the bisection starts again", journal_.string());
    answers_.clear();
  }
}

void CommitComparer::write_journal() const {
  Json all = Json::object();
  for (const auto& [asked, changes] : answers_)
    std::ranges::transform(changes, std::back_inserter(all[asked] = Json::array()), journal_entry);
  std::string bytes;
  Json::to_cbor(all, bytes);
  write_file(journal_, bytes);
}

void CommitComparer::finish() const { fs::remove(journal_); }

std::vector<StateChange> CommitComparer::compare(const GitCommit& ref, const GitCommit& cmp,
                                                 const std::set<std::string>& keys, double margin,
                                                 unsigned effort) {
  const std::string asked = digest(fmt::format("{} {} {} {} {}", ref.hash, cmp.hash, margin, effort,
                                               join(std::vector(keys.begin(), keys.end()), "\n")));
  if (const auto answer = answers_.find(asked); answer != answers_.end()) return answer->second;
  AbPlan plan = plan_;
  plan.rules.verdict.margin = margin;
  plan.rules.seconds_for_a_state = effort * PairedRules{}.seconds_for_a_state;
  if (!keys.empty()) {
    plan.wants_benchmark = [&](const std::string& benchmark) {
      return std::ranges::any_of(keys,
                                 [&](const std::string& key) { return key.starts_with(benchmark + '\n'); });
    };
    plan.wants_state = [&](const std::string& benchmark, const std::string& subbench, const Point& point) {
      return keys.contains(key_of_state(benchmark, subbench, point));
    };
  }
  std::vector<StateChange> changes = measure(ref, cmp, plan);
  answers_[asked] = changes;
  write_journal();
  return changes;
}

std::vector<StateChange> CommitComparer::measure(const GitCommit& ref, const GitCommit& cmp,
                                                 const AbPlan& plan) {
  const TimeLimitScope limit(plan.rules.deadline);
  std::erase_if(sides_, [&](const auto& side) { return side.first != ref.hash && side.first != cmp.hash; });
  const RevisionLocks locks = lock_revisions(settings_, {ref, cmp}, [&] { sides_.clear(); });
  const auto side_of = [&](const GitCommit& commit) -> AbSide& {
    if (!sides_[commit.hash]) sides_[commit.hash] = std::make_unique<AbSide>(settings_, commit, plan.options);
    return *sides_[commit.hash];
  };
  AbSide& of_ref = side_of(ref);
  AbSide& of_cmp = side_of(cmp);
  const PairedResults results = compare_in_turns(of_ref, of_cmp, plan);
  // An answer that the deadline cut short must not get into the journal.
  throw_if_time_is_up();

  std::vector<StateChange> changes;
  for (const Comparisons& comparisons : results.comparisons) {
    for (const auto& [before, after, verdict, has_same_code, messages] : comparisons.matched) {
      if (after.has_timed_out && before.failure.empty()) {
        changes.push_back(change_in(before, {.status = Status::slow, .diff = INFINITY}, ""));
        continue;
      }
      const std::string failure = !before.failure.empty()              ? of_ref.name() + ' ' + before.failure
                                  : !after.failure.empty()             ? of_cmp.name() + ' ' + after.failure
                                  : verdict.status == Status::unusable ? "one of the commits skips it"
                                                                       : "";
      changes.push_back(change_in(before, verdict, failure));
    }
    for (const Timings& before : comparisons.only_in_ref)
      changes.push_back(change_in(before, {}, of_cmp.name() + " lacks it"));
  }
  if (!changes.empty()) return changes;
  const auto unbuilt = of_ref.unbuilt_benchmarks();
  const std::string cause = !of_ref.failure().empty() ? of_ref.failure()
                            : unbuilt.empty()         ? "it has none of the selected states"
                                                      : unbuilt.begin()->second;
  return {{.failure = fmt::format("{} cannot be measured: {}", of_ref.name(), cause)}};
}

}  // namespace tunedb
