#include "report/query.hpp"

#include <algorithm>

#include "analysis/case.hpp"
#include "report/read_ahead.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

void add_once(std::vector<std::string>& names, const std::string& name) {
  constexpr size_t most_to_name = 200;
  if (names.size() < most_to_name && !contains(names, name)) names.push_back(name);
}

bool has_label(const Sweep& sweep, const std::string& word) {
  const std::string_view label = sweep.label;
  return label.ends_with(word) &&
         (label.size() == word.size() || label[label.size() - word.size() - 1] == '+');
}

// The sweep that was run last in each file, on each model of device.
class LatestOfEachFile {
public:
  LatestOfEachFile(std::span<const Sweep> all, const std::function<bool(const Sweep&)>& is_wanted) {
    for (const Sweep& sweep : all) {
      if (!is_wanted(sweep) || latest_.contains(place_of(sweep))) continue;
      latest_[place_of(sweep)] = latest_sweep(
          all, [&](const Sweep& other) { return place_of(other) == place_of(sweep) && is_wanted(other); });
    }
  }

  bool supersedes(const Sweep& sweep) const {
    const auto found = latest_.find(place_of(sweep));
    return found != latest_.end() && found->second != nullptr && !are_comparable(*found->second, sweep);
  }

private:
  using Place = std::pair<std::string_view, std::string_view>;
  static Place place_of(const Sweep& sweep) { return {sweep.file, sweep.device.name}; }

  std::map<Place, const Sweep*> latest_;
};

}  // namespace

bool Origin::takes(const Sweep& sweep, std::span<const Sweep> all) const {
  if ((!toolkit.empty() && toolkit != sweep.toolkit) ||
      !contains(lowercase(sweep.device.name), lowercase(device)))
    return false;
  if (revision.empty() || has_label(sweep, revision)) return true;
  if (revision != "latest") {
    const auto is_at_commit = [&](const auto& run) { return is_commit(run.second.commit); };
    return std::ranges::any_of(sweep.runs, is_at_commit) && names_commit(all);
  }
  if (contains(all, revision, &Sweep::label)) return false;
  const Sweep* const latest = latest_sweep(all, [&](const Sweep& other) {
    return other.device.name == sweep.device.name && (toolkit.empty() || toolkit == other.toolkit);
  });
  return latest != nullptr && are_comparable(*latest, sweep);
}

bool Origin::names_commit(std::span<const Sweep> all) const {
  return !revision.empty() && revision != "latest" &&
         std::ranges::none_of(all, [&](const Sweep& sweep) { return has_label(sweep, revision); });
}

std::string Origin::describe_missing_commit() const {
  return fmt::format(
      "no results are of {} ({}), and those of uncommitted changes do not count; check it out and measure it "
      "with `tunedb run --base-only`, or see with `tunedb runs` which commits have results",
      one_line(revision), Commit{commit}.short_name());
}

void SelectionCheck::see(const Sweep& sweep) {
  has_trials_ = has_trials_ || !sweep.trials.empty();
  if (selection_.axes.empty() && selection_.subbenches.empty()) {
    has_selected_ = has_trials_;
    return;
  }
  for (uint32_t state = 0; !has_selected_ && state < sweep.states.size(); ++state) {
    has_selected_ = selection_.wants_state(sweep.subbench_name(state), sweep.states[state].point);
  }
  for (const Subbench& subbench : sweep.subbenches) {
    if (!contains(subbenches_, subbench.name)) subbenches_.push_back(subbench.name);
    for (const Axis& axis : subbench.axes) {
      for (size_t i = 0; i < axis.values.size(); ++i)
        add_once(values_by_axis_[axis.name], axis.at(i).shown_value());
    }
  }
}

void SelectionCheck::conclude() const {
  if (!has_trials_)
    throw Error(
        "there are no results to show; measure some with `tunedb run`, or widen the selection, as with "
        "`--revision all`");
  std::vector<std::string> hints;
  for (const std::string& name : selection_.subbenches) {
    if (contains(subbenches_, name)) continue;
    hints.push_back(fmt::format("there is no sub-benchmark '{}'; the nearest is {}", name,
                                nearest_spelling(name, subbenches_)));
    if (has_selected_) log::warn("{}", hints.back());
  }
  for (const AxisFilter& filter : selection_.axes) {
    std::vector<std::string> names;
    for (const auto& [axis, values] : values_by_axis_) {
      names.push_back(axis);
      if (filter.names(axis)) hints.push_back(fmt::format("{} has {}", axis, one_line(join(values, ", "))));
    }
    if (std::ranges::none_of(names, [&](const std::string& axis) { return filter.names(axis); })) {
      log::warn("there is no axis '{}', so that is ignored; the nearest is {}", filter.axis,
                nearest_spelling(filter.axis, names));
    }
  }
  if (!has_selected_) throw Error("no state matches -b and -a: {}", join(hints, "; "));
}

bool Query::wants_variant(std::string_view label) const {
  return variants.empty() || contains(variants, label);
}

std::vector<Case> Query::cases_in(const std::vector<Sweep>& sweeps) const {
  std::vector<Case> cases = cases_of(sweeps, selection);
  for (Case& one : cases) {
    if (narrow) narrow(one);
  }
  std::erase_if(cases, [](const Case& one) { return one.variants.empty(); });
  return cases;
}

void Query::for_each_benchmark(const std::function<void(const std::vector<Sweep>&)>& visit) const {
  SelectionCheck check(selection);
  std::vector<std::string> origins;
  std::vector<std::string> unseen_variants = variants;
  std::string label_of_base;
  bool has_origin = false;
  const std::vector<std::string> names = selection.benchmarks_among(results.benchmarks());
  const auto use = [&](const SharedSweeps& all) {
    const LatestOfEachFile latest(
        *all, [&](const Sweep& sweep) { return takes_only_latest && origin.takes(sweep, *all); });
    const auto is_taken = [&](const Sweep& sweep) {
      if (origin.takes(sweep, *all) && !latest.supersedes(sweep)) return true;
      add_once(origins, sweep.label + " on " + sweep.device.name);
      return false;
    };
    std::vector<Sweep> narrowed;
    const bool takes_all = std::ranges::all_of(*all, is_taken);
    if (!takes_all) std::ranges::copy_if(*all, std::back_inserter(narrowed), is_taken);
    const std::vector<Sweep>& sweeps = takes_all ? *all : narrowed;
    for (const Sweep& sweep : sweeps) {
      has_origin = true;
      check.see(sweep);
      std::erase_if(unseen_variants, [&](const std::string& label) {
        if (contains(sweep.trials, label, &Trial::variant)) return true;
        if (sweep.space && sweep.space->base_variant() &&
            sweep.space->variant(label) == sweep.space->base_variant())
          label_of_base = label;
        return false;
      });
    }
    if (!sweeps.empty()) visit(sweeps);
  };
  read_ahead(
      names.size(), [&](size_t i) { return results.view(names[i]); }, share_of_batch,
      [&](auto& batch) { std::ranges::for_each(batch, use); });
  if (!has_origin && !origin.commit.empty() && origin.device.empty() && origin.toolkit.empty())
    throw Error("{}", origin.describe_missing_commit());
  if (!has_origin && !origins.empty())
    throw Error("no results are of that revision, device and toolkit; there are {}",
                one_line(join(origins, "; "), 600));
  check.conclude();
  if (contains(unseen_variants, label_of_base) && !label_of_base.empty())
    throw Error("{} has base's values, so its results are base's; give `--variant base`", label_of_base);
  if (!unseen_variants.empty())
    throw Error("there is no variant '{}'; `tunedb status --format csv` lists them", unseen_variants.front());
}

void Query::for_each_case(const std::function<void(const Case&)>& visit) const {
  for_each_benchmark([&](const std::vector<Sweep>& sweeps) {
    for (const Case& one : cases_in(sweeps)) visit(one);
  });
}

std::string heading_of(const std::string& title, const Sweep& sweep) {
  std::string heading = title + " on " + sweep.device.name;
  if (sweep.label != "unknown") heading += ", " + sweep.label;
  if (sweep.toolkit != "unknown" && sweep.toolkit != "none") heading += ", CTK " + sweep.toolkit;
  return heading;
}

std::string heading_of(const Case& one) {
  return heading_of(title_of(one.sweep->benchmark, one.workload), *one.sweep);
}

std::vector<Column> case_columns(std::vector<Column> columns) {
  columns.insert(columns.begin(), {{"benchmark"}, {"workload"}, {"device"}});
  columns.insert(columns.end(), {{"revision"}, {"toolkit"}});
  return columns;
}

Row case_row(const Case& one, Row cells) {
  cells.insert(cells.begin(), {one.sweep->benchmark, describe(one.workload), one.sweep->device.name});
  cells.insert(cells.end(), {one.sweep->label, one.sweep->toolkit});
  return cells;
}

}  // namespace tunedb
