#include "db/store_parts.hpp"

#include <algorithm>
#include <unordered_map>

#include "db/axis_json.hpp"
#include "db/sample_codec.hpp"
#include "model/goal.hpp"
#include "model/value_list.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// Fetches samples and logs from a tunedb database when they are asked for.
class StoreSource : public PackedSource {
public:
  explicit StoreSource(std::shared_ptr<Connection> connection) : connection_(std::move(connection)) {}

  std::optional<PackedSamples> packed(const Sweep& /*sweep*/, const Measurement& measurement) const override {
    return connection_->fetch<PackedSamples, 2>(samples_, measurement.locator);
  }

  TrialNotes notes(const Trial& trial) const override {
    return connection_->fetch<TrialNotes, 4>(notes_, trial.locator);
  }

private:
  std::shared_ptr<Connection> connection_;
  const std::string samples_{"SELECT times, clocks FROM samples WHERE id = ?"};
  const std::string notes_{"SELECT build_log, run_log, command, origin FROM trial_notes WHERE trial = ?"};
};

// Reads an objective, and the requirements in the column after it.
GoalText goal_text_at(const SQLite::Statement& row, int index) {
  GoalText goal{text_at(row, index)};
  if (row.isColumnNull(index + 1)) return goal;
  for (const Value& value : parse_value_list(bytes_at(row, index + 1)))
    goal.requirements.push_back(text_of(value));
  return goal;
}

// Reads the sweeps of a tunedb database in the present format.
class StoreReader : public Reader {
public:
  StoreReader(std::shared_ptr<Connection> connection, OnDamage on_damage)
      : connection_(std::move(connection)),
        on_damage_(std::move(on_damage)),
        source_(store_source(connection_)) {}

  std::vector<std::string> benchmarks() override {
    std::vector<std::string> names;
    guarded("its list of benchmarks", [&] {
      auto rows = connection_->prepare("SELECT DISTINCT benchmark FROM sweep ORDER BY 1");
      while (rows.executeStep()) names.push_back(text_at(rows, 0));
    });
    return names;
  }

  std::vector<Sweep> read(const std::string& benchmark) override {
    std::vector<Sweep> sweeps;
    runs_.clear();
    guarded(benchmark, [&] {
      for (with(sweeps_, benchmark); sweeps_.executeStep();) sweeps.push_back(header(benchmark));
    });
    for (Sweep& sweep : sweeps) {
      guarded(benchmark, [&] {
        read_states(sweep);
        read_trials(sweep);
        read_runs(sweep);
        for (maximized_.of(sweep.id); maximized_.next();) sweep.maximized.insert(maximized_.text(0));
      });
    }
    return sweeps;
  }

private:
  void guarded(std::string_view place, const std::function<void()>& work) {
    connection_->reading(place, work, on_damage_);
  }

  Sweep header(const std::string& benchmark) {
    const SQLite::Statement& row = sweeps_;
    Sweep sweep{.id = integer_at(row, 0),
                .file = connection_->file,
                .benchmark = benchmark,
                .toolkit = text_at(row, 1),
                .revision = text_at(row, 2),
                .fingerprint = text_at(row, 3),
                .label = text_at(row, 4),
                .device = {text_at(row, 5), text_at(row, 6), text_at(row, 7), real_at(row, 8),
                           integer_at(row, 9) != 0, static_cast<int>(integer_at(row, 18))},
                .base_build_time = real_at(row, 11),
                .source = source_};
    if (!row.isColumnNull(13)) sweep.arguments = text_at(row, 13);
    sweep.has_cccl_score = integer_at(row, 14) != 0;
    sweep.goal = {goal_text_at(row, 19), goal_text_at(row, 21)};
    goal_from(sweep.goal);  // A goal that cannot be read is damage, and not a mistake in the flags.
    sweep.last_run = std::fmax(0, real_at(row, 15));
    if (!row.isColumnNull(10)) sweep.space = Space::parse(bytes_at(row, 10));
    if (sweep.space && !row.isColumnNull(16)) sweep.space->base_values = parse_value_list(bytes_at(row, 16));
    if (sweep.space && !row.isColumnNull(17))
      sweep.space->former_values = parse_value_list(bytes_at(row, 17));
    for (const std::string_view condition : split(bytes_at(row, 12), '\n')) {
      if (sweep.space && !condition.empty()) sweep.space->conditions.emplace_back(condition);
    }
    if (!sweep.space) return sweep;
    for (const std::string_view label : split(bytes_at(row, 23), '\n')) {
      if (const auto variant = sweep.space->variant(label)) sweep.space->listed.insert(*variant);
    }
    if (!row.isColumnNull(24)) sweep.space->python_literals = texts_from_json(bytes_at(row, 24));
    return sweep;
  }

  // Benchmarks share most of their points and axes, so each text is parsed once.
  const Point& point(std::string_view text) {
    key_ = text;
    const auto found = points_.find(key_);
    return found != points_.end() ? found->second : points_[key_] = point_from_json(text);
  }

  const std::vector<Axis>& axes(std::string_view text) {
    const auto found = axes_.find(key_ = text);
    return found != axes_.end() ? found->second : axes_[key_] = axes_from_json(text);
  }

  void read_states(Sweep& sweep) {
    state_index_.clear();
    for (with(subbenches_, sweep.id); subbenches_.executeStep();) {
      const uint32_t subbench = sweep.add_subbench(
          {text_at(subbenches_, 1), axes(bytes_at(subbenches_, 2)), integer_at(subbenches_, 3) != 0});
      for (states_.of(integer_at(subbenches_, 0)); states_.next();) {
        state_index_[states_.integer(0)] = static_cast<uint32_t>(sweep.states.size());
        sweep.states.push_back({subbench, point(states_.bytes(1)), states_.integer(2) != 0});
      }
    }
  }

  uint32_t state_in(const Rows& row) const {
    const auto found = state_index_.find(row.integer(0));
    if (found == state_index_.end())
      throw Error("a result belongs to state {}, which is missing", row.integer(0));
    return found->second;
  }

  void read_trials(Sweep& sweep) {
    for (trials_.of(sweep.id); trials_.next();) {
      const auto outcome = outcome_named(trials_.bytes(3));
      if (!outcome) throw Error("trial {} has an unknown outcome", trials_.integer(0));
      Trial trial{.variant = trials_.text(1),
                  .workload = sweep.add_workload(point(trials_.bytes(2))),
                  .outcome = *outcome,
                  .finished = std::fmax(0, trials_.real(5)),
                  .build_time = trials_.real(6),
                  .run_time = trials_.real(7),
                  .message = trials_.text(4),
                  .locator = trials_.integer(0),
                  .verifies = trials_.integer(8) != 0,
                  .is_brief = trials_.integer(9) != 0,
                  .batch = static_cast<uint32_t>(std::clamp<int64_t>(trials_.integer(10), 1, INT32_MAX)),
                  .base_spread = trials_.real(11),
                  .pairing_error = trials_.real(12),
                  .run = trials_.integer(13),
                  .judged_by = trials_.text(14),
                  .margin = trials_.real(15),
                  .checked = trials_.text(16),
                  .check_note = trials_.text(17)};
      read_results(trial);
      sweep.trials.push_back(std::move(trial));
    }
  }

  void read_runs(Sweep& sweep) {
    const auto add = [&](int64_t number) {
      if (number == 0 || sweep.runs.contains(number)) return;
      if (!runs_.contains(number)) runs_.emplace(number, read_run(*connection_, number));
      sweep.runs.emplace(number, runs_.at(number));
    };
    for (const Trial& trial : sweep.trials) add(trial.run);
    for (profile_runs_.of(sweep.id); profile_runs_.next();) add(profile_runs_.integer(0));
  }

  void read_results(Trial& trial) {
    found_.clear();
    for (const Rows& row = measurements_.of(trial.locator); measurements_.next();) {
      const int64_t samples = row.integer(1);
      found_.push_back({state_in(row), static_cast<uint32_t>(row.integer(2)),
                        samples == 0 ? Measurement::no_samples : samples, row.real(3), row.real(4),
                        row.real(5), row.real(6), row.real(7), row.real(8), row.real(9)});
      Measurement& read = found_.back();
      if (trial.verifies) read.verdict = status_named(row.bytes(10));
      if (!is_duration(read.center) || (known(read.base_time) && !is_duration(read.base_time)))
        throw Error("trial {} holds a time that is not one", trial.locator);
    }
    trial.measurements = found_;
    read_metrics(trial);
    for (skips_.of(trial.locator); skips_.next();) {
      trial.skips.push_back({state_in(skips_), skips_.text(1)});
    }
  }

  // The rows come in the order of the trial's measurements.
  void read_metrics(Trial& trial) {
    auto owner = trial.measurements.begin();
    std::shared_ptr<Metrics> values;
    std::shared_ptr<MetricRanges> ranges;
    for (metrics_.of(trial.locator); metrics_.next();) {
      owner = std::ranges::find(owner, trial.measurements.end(), state_in(metrics_), &Measurement::state);
      if (owner == trial.measurements.end())
        throw Error("trial {} holds a metric without its measurement", trial.locator);
      if (!owner->metrics) owner->metrics = values = std::make_shared<Metrics>();
      values->emplace(metrics_.text(1), metrics_.any_real(2));
      if (std::isnan(metrics_.any_real(3))) continue;
      if (!owner->ranges) owner->ranges = ranges = std::make_shared<MetricRanges>();
      ranges->emplace(metrics_.text(1), MetricRange{metrics_.any_real(3), metrics_.any_real(4)});
    }
  }

  std::shared_ptr<Connection> connection_;
  OnDamage on_damage_;
  std::shared_ptr<const Source> source_;
  SQLite::Statement sweeps_ = connection_->prepare(
      "SELECT id, toolkit, revision, fingerprint, label, device, card, driver, peak_bandwidth, is_cpu, "
      "ranges, base_build_time, conditions, arguments, cccl_score, last_run, base_values, former_values, "
      "architecture, declared_objective, declared_requirements, asked_objective, asked_requirements, "
      "listed_variants, python_literals FROM sweep WHERE benchmark = ? ORDER BY id");
  SQLite::Statement subbenches_ =
      connection_->prepare("SELECT id, name, axes, declared FROM subbench WHERE sweep = ? ORDER BY id");
  Rows states_{*connection_, "SELECT id, axes, removed FROM state WHERE subbench = ? ORDER BY id"};
  Rows trials_{*connection_,
               "SELECT id, variant, workload, outcome, message, finished, build_time, run_time, verifies, "
               "brief, batch, base_spread, pairing_error, run, judged_by, margin, checked, check_note FROM "
               "trial WHERE sweep = ? ORDER BY id"};
  Rows measurements_{*connection_,
                     "SELECT state, samples, count, center, mean, noise, item_rate, bytes_per_second, "
                     "bandwidth, base_time, verdict FROM measurement WHERE trial = ? ORDER BY state"};
  Rows metrics_{*connection_,
                "SELECT state, name, value, least, greatest FROM metric WHERE trial = ? ORDER BY state"};
  Rows maximized_{*connection_, "SELECT name FROM maximized_metric WHERE sweep = ?"};
  Rows skips_{*connection_, "SELECT state, reason FROM skip WHERE trial = ?"};
  Rows profile_runs_{*connection_, "SELECT run FROM profile WHERE sweep = ?"};
  std::unordered_map<int64_t, RunRecord> runs_;
  std::unordered_map<std::string, Point> points_;
  std::unordered_map<std::string, std::vector<Axis>> axes_;
  std::unordered_map<int64_t, uint32_t> state_index_;
  std::string key_;
  std::vector<Measurement> found_;
};

}  // namespace

std::shared_ptr<Reader> read_store(std::shared_ptr<Connection> connection, OnDamage on_damage) {
  return std::make_shared<StoreReader>(std::move(connection), std::move(on_damage));
}

std::shared_ptr<const Source> store_source(std::shared_ptr<Connection> connection) {
  return std::make_shared<StoreSource>(std::move(connection));
}

}  // namespace tunedb
