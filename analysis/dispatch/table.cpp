#include "analysis/dispatch/table.hpp"

#include <algorithm>

#include "analysis/case.hpp"
#include "analysis/dispatch/choice.hpp"
#include "model/sweep.hpp"
#include "util/text.hpp"

namespace tunedb::dispatch {
namespace {

using StateTest = std::function<bool(const TimedState&)>;

void keep_latest_revisions(std::vector<Case>& cases) {
  std::map<std::string, std::pair<double, const Sweep*>> latest;
  std::set<const Sweep*> seen;
  for (const Case& one : cases) {
    for (const Attempt& attempt : one.attempts(base_label)) {
      if (attempt.trial->measurements.empty() || !seen.insert(attempt.sweep).second) continue;
      auto& of_model = latest[one.sweep->device.name];
      of_model = std::max(of_model, {last_run_of(*attempt.sweep), one.sweep});
    }
  }
  std::erase_if(cases, [&](const Case& one) { return latest[one.sweep->device.name].second != one.sweep; });
}

// Makes the choice of variants, and then the rule of each device and of those that were not measured.
class TableMaker {
public:
  TableMaker(Table& table, const TableOptions& options)
      : table_(table), times_(table.times), options_(options), chooser_(times_, options.tolerance()) {
    const auto& wanted = options.axes;
    std::vector<std::string> names;
    for (const RuleAxis& axis : times_.axes()) {
      names.push_back(axis.name);
      is_hidden_.push_back(wanted && !contains(*wanted, axis.name, unmarked));
    }
    for (const std::string& name : wanted.value_or(std::vector<std::string>())) {
      if (contains(names, unmarked(name)) || name == "device") continue;
      table.messages.emplace(log::Level::warning,
                             fmt::format("{} has no axis '{}', so its rule does not test that; it has {}",
                                         table.benchmark(), one_line(name), join(names, ", ")));
    }
    for (size_t state = 0; state < times_.first_probe(); ++state) table.states.push_back(state);
    for (const Sweep* sweep : times_.devices()) architectures_.push_back(architecture_of(sweep->device));
  }

  void make() {
    choose_variants();
    std::vector<DeviceRule> fallbacks = rules_for_other_devices();
    add_complete_probes();
    for (size_t device = 0; device < times_.devices().size(); ++device)
      table_.rules.push_back({times_.devices()[device]->device.name, 0, rule_of_device(device, fallbacks)});
    for (DeviceRule& fallback : fallbacks) {
      // An architecture of which one model was measured follows that model.
      if (std::ranges::count(architectures_, fallback.architecture) == 1 && fallback.architecture != 0) {
        const auto device = std::ranges::find(architectures_, fallback.architecture) - architectures_.begin();
        fallback.rule = table_.rules[static_cast<size_t>(device)].rule;
      }
      table_.rules.push_back(std::move(fallback));
    }
    for (const DeviceRule& device_rule : table_.rules) list_variants(device_rule.rule);
  }

private:
  std::vector<StateGroup> groups_of(const StateTest& is_wanted) const {
    std::map<Position, std::vector<size_t>, PositionOrder> by_position;
    for (const size_t state : table_.states) {
      if (!is_wanted(times_.states()[state])) continue;
      Position position = times_.states()[state].position;
      for (size_t axis = 0; axis < position.size(); ++axis)
        position[axis] = is_hidden_[axis] ? unknown : position[axis];
      by_position[position].push_back(state);
    }
    std::vector<StateGroup> groups;
    for (auto& [position, states] : by_position) {
      StateGroup& group = groups.emplace_back(StateGroup{position, std::move(states)});
      group.allowed_slowdown = chooser_.allowed_slowdown(group);
    }
    return groups;
  }

  std::vector<StateGroup> groups_on(size_t device) const {
    return groups_of([&](const TimedState& state) { return state.device == device; });
  }

  void choose_variants() {
    std::vector<StateGroup> groups;
    for (size_t device = 0; device < times_.devices().size(); ++device) append(groups, groups_on(device));
    Choice choice = chooser_.choose(groups, options_.max_variants.value_or(SIZE_MAX));
    chosen_ = std::move(choice.variants);
    with_compromises_ = chosen_;
    table_.before_noise = std::move(choice.before_noise);
    table_.is_proven_best = choice.is_proven_best;
    table_.best_single = chooser_.best_of_all({{}, table_.states});
  }

  // A probe that lacks a variant would rule it out there for no reason.
  void add_complete_probes() {
    for (size_t probe = times_.first_probe(); probe < times_.states().size(); ++probe) {
      const TimedState& state = times_.states()[probe];
      const auto is_lacking = [&](size_t v) {
        return times_.works_in(v, state.in_case) && !times_.was_tried(v, probe);
      };
      const auto has_time = [&](size_t v) { return known(times_.relative_time(v, probe)); };
      if (std::ranges::none_of(chosen_, is_lacking) && std::ranges::any_of(chosen_, has_time))
        table_.states.push_back(probe);
    }
  }

  double over_base(size_t variant, const StateGroup& group) const {
    double worst = -HUGE_VAL;
    for (const size_t state : group.states) {
      if (!known(times_.relative_time(0, state))) return 0;
      const double excess = std::log(times_.relative_time(variant, state));
      worst = std::max(worst, excess <= 0 || times_.is_clearly_slower(variant, 0, state) ? excess : 0);
    }
    return worst;
  }

  // Base is picked if it is among the candidates, where none of them can be used, and where all are slower
  // between the states for which they were chosen.
  Rule rule_among(Variants candidates, std::vector<StateGroup> groups) const {
    const Variants wanted = candidates;
    const auto base = index_of(wanted, 0);
    if (base == wanted.size()) candidates.push_back(0);
    for (StateGroup& group : groups) {
      const size_t best = chooser_.best_among(wanted, group);
      const bool is_probe = group.states.front() >= times_.first_probe();
      const bool needs_base = !known(chooser_.worst_slowdown(best, group)) ||
                              (is_probe && over_base(best, group) > std::log1p(group.allowed_slowdown));
      for (size_t i = 0; i < candidates.size(); ++i) {
        group.is_served.push_back(
            needs_base ? i == base : i < wanted.size() && chooser_.serves(candidates[i], group, best));
        group.slowdowns.push_back(chooser_.worst_slowdown(candidates[i], group));
        group.over_base.push_back(over_base(candidates[i], group));
      }
    }
    Rule rule = simplest_rule(groups, times_.axes(), base);
    renumber(rule, candidates);
    return rule;
  }

  static void renumber(Rule& rule, const Variants& candidates) {
    if (rule.branches.empty()) rule.variant = candidates[rule.variant];
    for (Rule& branch : rule.branches) renumber(branch, candidates);
  }

  // One rule for several devices. Each device's favourite may be poor on the others, so it adds variants that
  // are good on all, as far as --max-variants allows.
  Rule shared_rule(const StateTest& is_wanted) {
    const std::vector<StateGroup> groups = groups_of(is_wanted);
    std::vector<StateGroup> unserved;
    std::ranges::copy_if(groups, std::back_inserter(unserved), [&](const StateGroup& group) {
      return !chooser_.any_serves(with_compromises_, group, chooser_.best_of_all(group));
    });
    const size_t room = options_.max_variants.value_or(SIZE_MAX) - with_compromises_.size();
    if (room > 0 && !unserved.empty()) {
      for (const size_t variant : chooser_.choose(unserved, room).variants) {
        if (!contains(with_compromises_, variant)) with_compromises_.push_back(variant);
      }
    }
    return rule_among(with_compromises_, groups);
  }

  std::vector<DeviceRule> rules_for_other_devices() {
    if (times_.devices().size() == 1) return {};
    DeviceRule for_any{"", 0, shared_rule([](const TimedState&) { return true; })};
    std::vector<DeviceRule> rules;
    for (const int architecture : std::set(architectures_.begin(), architectures_.end())) {
      const auto has_it = [&](const TimedState& state) {
        return architectures_[state.device] == architecture;
      };
      if (architecture != 0) rules.push_back({"", architecture, shared_rule(has_it)});
    }
    rules.push_back(std::move(for_any));
    return rules;
  }

  // A device gets a rule of its own only if none that is there already is as simple and serves it.
  Rule rule_of_device(size_t device, const std::vector<DeviceRule>& fallbacks) const {
    const std::vector<StateGroup> groups = groups_on(device);
    Rule rule_of_group = rule_among(chosen_, groups);
    const auto will_do = [&](const DeviceRule& other) {
      return other.rule.leaves() <= rule_of_group.leaves() &&
             std::ranges::all_of(groups, [&](const StateGroup& group) {
               const size_t variant = other.rule.leaf_for(group.position).variant;
               return group.states.back() < times_.first_probe() && other.rule.decides(group.position) &&
                      contains(chosen_, variant) &&
                      chooser_.serves(variant, group, chooser_.best_among(chosen_, group));
             });
    };
    if (!fallbacks.empty() && will_do(fallbacks.back())) return fallbacks.back().rule;
    const auto earlier = std::ranges::find_if(table_.rules, will_do);
    return earlier != table_.rules.end() ? earlier->rule : rule_of_group;
  }

  void list_variants(const Rule& rule) {
    if (rule.branches.empty() && !contains(table_.variants, rule.variant))
      table_.variants.push_back(rule.variant);
    for (const Rule& branch : rule.branches) list_variants(branch);
  }

  Table& table_;
  const StateTimes& times_;
  const TableOptions& options_;
  Chooser chooser_;
  std::vector<bool> is_hidden_;     // It says for each axis whether a rule may not test it.
  std::vector<int> architectures_;  // It holds that of each device.
  Variants chosen_;
  Variants with_compromises_;  // It adds to those the variants that only the shared rules need.
};

}  // namespace

const Rule& Table::leaf_for(size_t state) const {
  const TimedState& timed = times.states()[state];
  return rules[timed.device].rule.leaf_for(timed.position);
}

std::map<std::string, size_t> rules_by_device_name(const Table& table) {
  std::map<std::string, size_t> rules;
  for (const bool is_full : {true, false}) {
    for (size_t i = 0; i < table.times.devices().size(); ++i) {
      const std::string name = replace_all(table.rules[i].model, "NVIDIA ", "");
      rules.emplace(is_full ? name : model_name(name), i);
    }
  }
  return rules;
}

std::optional<Table> make_table(std::vector<Case> cases, const StateFilter& filter,
                                const TableOptions& options) {
  keep_latest_revisions(cases);
  log::Messages messages;
  for (const Case& one : cases) {
    const auto has_times = [](const Attempt& attempt) { return !attempt.trial->measurements.empty(); };
    if (std::ranges::any_of(one.attempts(base_label), has_times)) continue;
    messages.emplace(
        log::Level::warning,
        fmt::format(
            "base of {} has no results on {}, so the table knows nothing of that; see `tunedb status`",
            title_of(one.sweep->benchmark, one.workload), one.sweep->device.name));
  }
  Table table{.times = {std::move(cases), filter, options.noise_floor}, .messages = std::move(messages)};
  if (table.times.states().empty()) return std::nullopt;
  TableMaker(table, options).make();
  return table;
}

}  // namespace tunedb::dispatch
