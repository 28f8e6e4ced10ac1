#include "report/dispatch/rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/sweep.hpp"
#include "report/query.hpp"
#include "report/units.hpp"
#include "report/winner_text.hpp"
#include "util/text.hpp"

namespace tunedb::dispatch {
namespace {

// How the picks fare in some states. Probes count only toward the worst slowdown.
struct Gains {
  double worst_slowdown = unknown;
  size_t states = 0;
  double log_over_base = 0;
  double log_over_single = 0;

  void add(const Table& table, size_t variant, size_t state) {
    worst_slowdown = std::fmax(worst_slowdown, table.times.slowdown(variant, state));
    if (state >= table.times.first_probe()) return;
    const double relative = table.times.relative_time(variant, state);
    ++states;
    log_over_base -= std::log(relative);
    log_over_single += std::log(table.times.relative_time(table.best_single, state) / relative);
  }
  double over_base() const { return std::exp(log_over_base / static_cast<double>(states)); }
  double over_single() const { return std::exp(log_over_single / static_cast<double>(states)); }
};

bool is_made_for(const Table& table, const DeviceRule& device_rule, size_t state) {
  const Device& device = table.times.devices()[table.times.states()[state].device]->device;
  if (!device_rule.model.empty()) return device_rule.model == device.name;
  return state < table.times.first_probe() &&
         (device_rule.architecture == 0 || device_rule.architecture == architecture_of(device));
}

std::string heading_of_rule(const Table& table, size_t index) {
  if (index < table.times.devices().size())
    return heading_of(table.benchmark(), *table.times.devices()[index]);
  const int architecture = table.rules[index].architecture;
  return fmt::format("{} on any other {}", table.benchmark(),
                     architecture == 0 ? "device" : fmt::format("sm_{}", architecture));
}

void list_limits(const Rule& rule, const std::vector<RuleAxis>& axes, std::vector<std::string>& lines) {
  if (rule.branches.empty()) return;
  list_limits(rule.branches[0], axes, lines);
  if (const RuleAxis& axis = axes[rule.test.axis]; axis.is_numeric()) {
    lines.push_back(fmt::format("The limit {} <= {} lies between measurements at {} and {}.", axis.name,
                                number_on(axis, rule.test.limit), number_on(axis, rule.test.below),
                                number_on(axis, rule.test.above)));
  }
  list_limits(rule.branches[1], axes, lines);
}

std::string summary_of(const Table& table) {
  Gains all;
  Gains single;
  std::set<size_t> picked;
  for (const size_t state : table.states) {
    all.add(table, table.pick(state), state);
    picked.insert(table.pick(state));
    if (state < table.times.first_probe()) single.add(table, table.best_single, state);
  }
  const auto percent = [](double fraction) { return shown(fraction, Style::percent); };
  std::string text = fmt::format(
      "With {} of {}, the worst of {} is {} slower than its best. That is {} as fast as base on average.",
      picked.size(), count_of(table.times.variants().size(), "variant"), count_of(all.states, "state"),
      percent(all.worst_slowdown), shown(all.over_base(), Style::factor));
  if (picked.size() > 1) {
    text += fmt::format(" It is {} as fast as the best single variant, {}, which loses up to {}.",
                        shown(all.over_single(), Style::factor), table.times.variants()[table.best_single],
                        percent(single.worst_slowdown));
  }
  if (table.variants.size() > picked.size())
    text += fmt::format(" Other devices take {} more.",
                        count_of(table.variants.size() - picked.size(), "variant"));
  return text;
}

std::vector<Column> pick_columns(Column place, std::vector<Column> further) {
  std::vector<Column> columns = {{"benchmark"},
                                 {"device"},
                                 std::move(place),
                                 {"variant", "Variant"},
                                 {"parameters"},
                                 {"slowdown", "Slowdown", Style::percent},
                                 {"speedup", "Over base", Style::factor},
                                 {"speedup_over_single", "Over single", Style::factor}};
  append(columns, std::move(further));
  columns.insert(columns.end(), {{"revision"}, {"toolkit"}});
  return columns;
}

Row pick_row(const Table& table, const Sweep& sweep, Cell place, size_t variant, const Gains& gains,
             Row further) {
  Row row = {table.benchmark(),
             sweep.device.name,
             std::move(place),
             table.times.variants()[variant],
             parameters_of(table, variant),
             gains.worst_slowdown,
             gains.over_base(),
             gains.over_single()};
  append(row, std::move(further));
  row.insert(row.end(), {sweep.label, sweep.toolkit});
  return row;
}

}  // namespace

std::string number_on(const RuleAxis& axis, double value) {
  return axis.kind == RuleAxis::Kind::whole ? fmt::format("{:.0f}", value) : fmt::format("{}", value);
}

std::vector<Term> terms_of(const RuleRow& row, const std::vector<RuleAxis>& axes) {
  std::vector<Term> terms;
  for (const AxisCondition& condition : row.conditions) {
    const RuleAxis& axis = axes[condition.axis];
    if (known(condition.above))
      terms.push_back({condition.axis, Term::Kind::above, number_on(axis, condition.above)});
    if (known(condition.up_to))
      terms.push_back({condition.axis, Term::Kind::up_to, number_on(axis, condition.up_to)});
    if (axis.is_numeric()) continue;
    const bool is_among = !condition.among.empty();
    Term& term = terms.emplace_back(Term{condition.axis, is_among ? Term::Kind::among : Term::Kind::except});
    for (const double index : is_among ? condition.among : condition.except)
      term.texts.push_back(axis.texts[static_cast<size_t>(index)]);
  }
  return terms;
}

std::string describe(const RuleRow& row, const std::vector<RuleAxis>& axes) {
  std::vector<std::string> parts;
  for (const Term& term : terms_of(row, axes)) {
    const std::string& name = axes[term.axis].name;
    if (term.texts.size() > 1) {
      parts.push_back(fmt::format("{} {} ({})", name, term.kind == Term::Kind::among ? "in" : "not in",
                                  join(term.texts, ", ")));
    } else {
      parts.push_back(
          fmt::format("{} {} {}", name, term.sign(), term.is_numeric() ? term.number : term.texts.front()));
    }
  }
  return parts.empty() ? "always" : join(parts, " and ");
}

std::string check_of(const Table& table, size_t variant) {
  const std::string& label = table.times.variants()[variant];
  std::optional<Winner> least_checked;
  for (const Case& one : table.times.cases()) {
    if (one.attempts(label).empty() || (least_checked && least_checked->checked.empty())) continue;
    const Trial& latest = *latest_of(one.attempts(label)).trial;
    least_checked = {.standing = {{}, label},
                     .is_verified = true,
                     .checked = latest.checked,
                     .check_note = latest.check_note};
  }
  return replace_all(one_line(label + ": " + describe_check(least_checked.value())), "\\", "/") + '.';
}

NamedValues parameters_of(const Table& table, size_t variant) {
  const std::vector<Case>& cases = table.times.cases();
  const std::string& label = table.times.variants()[variant];
  return std::ranges::find_if(cases, [&](const Case& one) { return one.variants.contains(label); })
      ->values_in(label);
}

void write_rules(const Table& table, Output& out) {
  const std::vector<const Sweep*>& devices = table.times.devices();
  out.columns(pick_columns({"when", "When"}, {{"states", "States", Style::count}}));
  for (size_t i = 0; i < (out.is_for_people() ? table.rules.size() : devices.size()); ++i) {
    const DeviceRule& device_rule = table.rules[i];
    std::map<const Rule*, Gains> by_leaf;
    for (const size_t state : table.states) {
      const Rule& leaf = device_rule.rule.leaf_for(table.times.states()[state].position);
      if (is_made_for(table, device_rule, state)) by_leaf[&leaf].add(table, leaf.variant, state);
    }
    out.heading(heading_of_rule(table, i));
    for (const RuleRow& row : rows_of(device_rule.rule)) {
      const Gains& gains = by_leaf[row.leaf];
      out.row(pick_row(table, *devices[std::min(i, devices.size() - 1)], describe(row, table.times.axes()),
                       row.leaf->variant, gains, {count_cell(gains.states)}));
    }
    std::vector<std::string> limits;
    if (i < devices.size()) list_limits(device_rule.rule, table.times.axes(), limits);
    for (const std::string& line : limits) out.item(line);
  }
  out.paragraph(summary_of(table));
}

void write_states(const Table& table, Output& out) {
  const StateTimes& times = table.times;
  const bool has_subbenches = times.axes().back().texts.size() > 1;
  std::vector<size_t> states = table.states;
  std::ranges::stable_sort(states, [&](size_t a, size_t b) {
    const TimedState& ours = times.states()[a];
    const TimedState& theirs = times.states()[b];
    const auto place = [](const TimedState& state) {
      return std::pair(state.in_case, state.position.back());
    };
    return place(ours) != place(theirs) ? place(ours) < place(theirs)
                                        : PositionOrder()(ours.position, theirs.position);
  });
  out.columns(
      pick_columns({"axes", "State", Style::axes},
                   {{"best", "Best"}, {"subbench", has_subbenches ? "Sub-benchmark" : ""}, {"refined"}}));
  size_t device = SIZE_MAX;
  for (const size_t index : states) {
    const TimedState& state = times.states()[index];
    if (std::exchange(device, state.device) != state.device) out.heading(heading_of_rule(table, device));
    const size_t variant = table.pick(index);
    const double relative = times.relative_time(variant, index);
    const Gains gains{times.slowdown(variant, index), 1, -std::log(relative),
                      std::log(times.relative_time(table.best_single, index) / relative)};
    out.row(pick_row(table, *times.devices()[device], state.point(), variant, gains,
                     {times.variants()[state.fastest], state.subbench(), index >= times.first_probe()}));
  }
  out.paragraph(summary_of(table));
}

}  // namespace tunedb::dispatch
