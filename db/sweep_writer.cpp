#include "db/store_parts.hpp"

#include "db/axis_json.hpp"
#include "model/axis.hpp"
#include "model/value.hpp"
#include "model/value_list.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// Makes the view "<benchmark>.<subbench>", with a column for each axis, that CCCL's scripts read.
// There is none if SQLite cannot tell its name from another's.
void define_cccl_view(Connection& connection, const std::string& benchmark, const Subbench& subbench) {
  const std::string name = benchmark + '.' + subbench.name;
  std::string columns;
  std::string conditions;
  for (const Axis& axis : subbench.axes) {
    columns += fmt::format(", (SELECT value FROM json_each(r.axes) WHERE key = {}) AS {}",
                           quote_text(axis.column()), quote_name(axis.column()));
    conditions += (conditions.empty() ? "" : ", ") + quote_text(axis.column());
  }
  // A state with other axes, or a size that is no power of two in a [pow2] column, has no place here.
  const std::string sql = fmt::format(
      "CREATE VIEW {} AS SELECT ctk, cccl, gpu, variant, elapsed, center, bw, samples{} FROM cccl_rows r "
      "WHERE benchmark = {} AND subbench = {} AND (SELECT count(*) = {count} AND total(key IN ({})) = "
      "{count} FROM json_each(r.axes)) ORDER BY ordinal, trial",
      quote_name(name), columns, quote_text(benchmark), quote_text(subbench.name), conditions,
      fmt::arg("count", subbench.axes.size()));
  if (lowercase(name).starts_with("sqlite_") || sql.find('\0') != std::string::npos) return;

  auto claim =
      connection.prepare("INSERT OR IGNORE INTO cccl_view (name, benchmark, subbench) VALUES (?, ?, ?)");
  if (with(claim, name, benchmark, subbench.name).exec() == 0) {
    auto ours =
        connection.prepare("SELECT 1 FROM cccl_view WHERE name = ? AND benchmark = ? AND subbench = ?");
    if (!with(ours, name, benchmark, subbench.name).executeStep()) return;
    ours.reset();
    connection.db.exec("DROP VIEW IF EXISTS " + quote_name(name));
  }
  connection.db.exec(sql);
}

std::optional<std::string> list_or_null(const std::vector<Value>& values) {
  return values.empty() ? std::nullopt : std::optional(value_list_text(values));
}

// Also keeps the text that the new ranges no longer list but that a stored label may abridge.
void save_space(Connection& connection, int64_t sweep, const Space& space) {
  std::set<Value> former(space.former_values.begin(), space.former_values.end());
  auto stored = connection.prepare("SELECT ranges, former_values FROM sweep WHERE id = ?");
  if (with(stored, sweep).executeStep()) {
    for (const Parameter& parameter : Space::parse(bytes_at(stored, 0)).parameters)
      former.insert(parameter.listed.begin(), parameter.listed.end());
    if (!stored.isColumnNull(1)) {
      for (Value& value : parse_value_list(bytes_at(stored, 1))) former.insert(std::move(value));
    }
  }
  stored.reset();
  for (const Parameter& parameter : space.parameters) {
    for (const Value& value : parameter.listed) former.erase(value);
  }
  std::vector<Value> kept;
  for (const Value& value : former) {
    if (!value_spelled(spelling_in_label(value)) && kept.size() < most_listed_values) kept.push_back(value);
  }
  std::vector<std::string> labels =
      mapped(space.listed, [&](const Variant& variant) { return space.label(variant); });
  auto update = connection.prepare(
      "UPDATE sweep SET ranges = ?, conditions = ?, base_values = ?, former_values = ?, "
      "listed_variants = nullif(?, ''), python_literals = nullif(?, '{}') WHERE id = ?");
  with(update, space.text(), join(space.conditions, "\n"), list_or_null(space.base_values),
       list_or_null(kept), join(labels, "\n"), texts_json(space.python_literals), sweep)
      .exec();
}

void save_goal(Connection& connection, int64_t sweep, const StoredGoal& goal) {
  const auto requirements_of = [](const GoalText& text) {
    return list_or_null({text.requirements.begin(), text.requirements.end()});
  };
  auto update = connection.prepare(
      "UPDATE sweep SET declared_objective = nullif(?, ''), declared_requirements = ?, "
      "asked_objective = nullif(?, ''), asked_requirements = ? WHERE id = ?");
  with(update, goal.declared.objective, requirements_of(goal.declared), goal.asked.objective,
       requirements_of(goal.asked), sweep)
      .exec();
}

}  // namespace

void SweepWriter::save(Sweep& sweep) {
  if (sweep.id == 0) sweep.id = find_or_insert(sweep);
  // What a sweep is stays as it was first known; its build time follows the latest word.
  auto update = connection_.prepare(R"(
      UPDATE sweep SET
        fingerprint = coalesce(nullif(fingerprint, ''), ?), card = coalesce(nullif(card, ''), ?),
        driver = coalesce(nullif(driver, ''), ?), peak_bandwidth = coalesce(peak_bandwidth, ?),
        is_cpu = is_cpu OR ?, architecture = coalesce(architecture, nullif(?, 0)),
        arguments = coalesce(arguments, ?), last_run = nullif(max(coalesce(last_run, 0), ?), 0),
        base_build_time = coalesce(?, base_build_time), cccl_score = cccl_score OR ?
      WHERE id = ?
      RETURNING coalesce(last_run, 0))");
  const Device& device = sweep.device;
  with(update, sweep.fingerprint, device.card, device.driver, device.peak_bandwidth, int64_t{device.is_cpu},
       int64_t{device.architecture}, sweep.arguments, sweep.last_run, sweep.base_build_time,
       int64_t{sweep.has_cccl_score}, sweep.id);
  const bool is_up_to_date = update.executeStep() && sweep.last_run >= real_at(update, 0);
  update.reset();
  relabel(sweep);
  for (const std::string& metric : sweep.maximized) with(insert_maximized_, sweep.id, metric).exec();
  for (const Subbench& subbench : sweep.subbenches) save_subbench(sweep, subbench);
  // An older copy of the sweep must not bring back an earlier goal, or what has been taken out since.
  if (!is_up_to_date) return;
  if (sweep.space) save_space(connection_, sweep.id, *sweep.space);
  save_goal(connection_, sweep.id, sweep.goal);
  save_removed_states(sweep);
}

void SweepWriter::save_removed_states(const Sweep& sweep) {
  auto clear = connection_.prepare(
      "UPDATE state SET removed = 0 WHERE removed AND subbench IN (SELECT id FROM subbench WHERE sweep = ?)");
  with(clear, sweep.id).exec();
  auto mark = connection_.prepare("UPDATE state SET removed = 1 WHERE id = ?");
  for (uint32_t state = 0; state < sweep.states.size(); ++state) {
    if (sweep.states[state].is_removed) with(mark, state_id(sweep, state)).exec();
  }
}

int64_t SweepWriter::find_or_insert(const Sweep& sweep) {
  const auto with_identity = [&](SQLite::Statement& statement) -> SQLite::Statement& {
    return with(statement, sweep.benchmark, sweep.toolkit, sweep.revision, sweep.fingerprint,
                sweep.device.name, sweep.device.card, sweep.device.driver, sweep.arguments);
  };
  // A driver or arguments that one side does not record are taken to be the other's.
  auto find = connection_.prepare(R"(
      SELECT id FROM sweep
      WHERE (benchmark, toolkit, revision, fingerprint, device, card) = (?1, ?2, ?3, ?4, ?5, ?6)
        AND fingerprint != '' AND card != '' AND (driver = ?7 OR '' IN (driver, ?7))
        AND coalesce(arguments = ?8, 1)
      ORDER BY id)");
  if (with_identity(find).executeStep()) return integer_at(find, 0);
  auto insert = connection_.prepare(R"(
      INSERT INTO sweep (benchmark, toolkit, revision, fingerprint, device, card, driver, arguments, label, is_cpu)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, '', 0))");
  with_identity(insert).exec();
  return connection_.db.getLastInsertRowid();
}

void SweepWriter::relabel(Sweep& sweep) {
  const auto peers_where = [&](const std::string& clauses) {
    std::vector<Sweep> found;
    auto rows = connection_.prepare(
        "SELECT id, fingerprint FROM sweep WHERE (benchmark, toolkit, revision, device) = (?, ?, ?, ?) " +
        clauses);
    for (with(rows, sweep.benchmark, sweep.toolkit, sweep.revision, sweep.device.name); rows.executeStep();) {
      found.push_back(
          {.id = integer_at(rows, 0), .revision = sweep.revision, .fingerprint = text_at(rows, 1)});
    }
    return found;
  };
  // Labels depend only on the first sources, so the others' can change only if this sweep has those.
  std::vector<Sweep> peers = peers_where("AND fingerprint != '' ORDER BY id LIMIT 1");
  if (!peers.empty() && peers.front().id == sweep.id) {
    peers = peers_where("ORDER BY id");
  } else {
    append(peers, peers_where(fmt::format("AND id = {}", sweep.id)));
  }
  label_revisions(peers);
  auto update = connection_.prepare("UPDATE sweep SET label = ?1 WHERE id = ?2 AND label != ?1");
  for (const Sweep& peer : peers) {
    with(update, peer.label, peer.id).exec();
    if (peer.id == sweep.id) sweep.label = peer.label;
  }
}

void SweepWriter::save_subbench(const Sweep& sweep, const Subbench& subbench) {
  StoredSubbench& stored = subbenches_[{sweep.id, subbench.name}] = {0, subbench};
  auto find = connection_.prepare("SELECT id, axes, declared FROM subbench WHERE sweep = ? AND name = ?");
  if (with(find, sweep.id, subbench.name).executeStep()) {
    const Subbench before{subbench.name, axes_from_json(bytes_at(find, 1)), integer_at(find, 2) != 0};
    stored = {integer_at(find, 0), before};
    stored.subbench.merge(subbench);
    if (stored.subbench == before) return;
  }
  find.reset();
  auto upsert = connection_.prepare(
      "INSERT INTO subbench (sweep, name, axes, declared) VALUES (?1, ?2, ?3, ?4) "
      "ON CONFLICT DO UPDATE SET axes = ?3, declared = ?4");
  with(upsert, sweep.id, subbench.name, axes_json(stored.subbench.axes), int64_t{stored.subbench.declared})
      .exec();
  if (stored.id == 0) {
    stored.id = connection_.db.getLastInsertRowid();
  } else {
    reweigh_states(stored);
  }
  define_cccl_view(connection_, sweep.benchmark, stored.subbench);
}

void SweepWriter::reweigh_states(const StoredSubbench& stored) {
  auto rows = connection_.prepare("SELECT id, axes FROM state WHERE subbench = ?");
  auto update = connection_.prepare("UPDATE state SET weight = ?, ordinal = ? WHERE id = ?");
  for (with(rows, stored.id); rows.executeStep();) {
    const Point point = point_from_json(bytes_at(rows, 1));
    with(update, stored.subbench.weight(point), stored.subbench.position(point), integer_at(rows, 0)).exec();
  }
}

int64_t SweepWriter::state_id(const Sweep& sweep, uint32_t state) {
  const auto [entry, is_new] =
      state_ids_.try_emplace(std::to_string(sweep.id) + '/' + sweep.state_key(state));
  if (!is_new) return entry->second;
  const StoredSubbench& stored = subbenches_.at({sweep.id, sweep.subbench_name(state)});
  const Point& point = sweep.states[state].point;
  with(upsert_state_, stored.id, point_json(point), describe(workload_of(point)),
       stored.subbench.weight(point), stored.subbench.position(point))
      .executeStep();
  entry->second = integer_at(upsert_state_, 0);
  upsert_state_.reset();
  return entry->second;
}

void SweepWriter::forget() { state_ids_.clear(); }

}  // namespace tunedb
