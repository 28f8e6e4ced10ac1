#include "report/sides.hpp"

#include <algorithm>
#include <set>

#include "analysis/case.hpp"
#include "report/read_ahead.hpp"
#include "util/log.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t results_in_comparison_portion = 8192;

using ByDevice = std::vector<std::pair<std::string, Attempts>>;
using SidePairs = std::vector<std::pair<Attempts, Attempts>>;

ByDevice attempts_by_device(const std::vector<Sweep>& sweeps, const Side& side, SelectionCheck& check) {
  std::set<const Sweep*> taken;
  std::vector<std::string> devices;
  for (const Sweep& sweep : sweeps) {
    if (is_unbuilt(sweep) || !side.origin.takes(sweep, sweeps)) continue;
    taken.insert(&sweep);
    if (!contains(devices, sweep.device.name)) devices.push_back(sweep.device.name);
  }
  ByDevice all;
  for (const std::string& device : devices) {
    const auto is_candidate = [&](const Sweep& s) { return s.device.name == device && taken.contains(&s); };
    const Sweep* const latest = latest_sweep(sweeps, is_candidate);
    if (latest == nullptr) continue;
    Attempts attempts;
    for (const Sweep& sweep : sweeps) {
      if (are_comparable(sweep, *latest)) {
        check.see(sweep);
        for (const Trial& trial : sweep.trials) {
          if (side.variant.empty() || side.variant == trial.variant) attempts.push_back({&sweep, &trial});
        }
      } else if (is_candidate(sweep) && !sweep.trials.empty()) {
        log::warn(
            "{} holds several revisions or toolkits, of which the latest, {} with {}, is used; choose with "
            "--ref-revision and --cmp-revision",
            latest->file, latest->label, latest->toolkit);
      }
    }
    if (!attempts.empty()) all.emplace_back(device, std::move(attempts));
  }
  return all;
}

// The failed build of base that stands for a side on every device, if there is one. It does where the side
// has no results, or where the side is the latest and the build came after them.
Attempts failed_build_of(const std::vector<Sweep>& sweeps, const Origin& origin) {
  const bool is_latest = origin.revision.empty() || origin.revision == "latest";
  const Origin on_any_device{is_latest ? "" : origin.revision, "", origin.toolkit, origin.commit};
  const Sweep* const built =
      latest_sweep(sweeps, [&](const Sweep& s) { return on_any_device.takes(s, sweeps); });
  for (const Sweep& sweep : sweeps) {
    if (!is_unbuilt(sweep) || !on_any_device.takes(sweep, sweeps)) continue;
    const auto at_commit = std::find_if(sweep.trials.rbegin(), sweep.trials.rend(), [&](const Trial& trial) {
      return origin.is_commit(sweep.commit_of(trial.run));
    });
    const Trial& failure = at_commit == sweep.trials.rend() ? sweep.trials.back() : *at_commit;
    if (built == nullptr || (is_latest && failure.finished > last_run_of(*built)))
      return {{&sweep, &failure}};
  }
  return {};
}

// Two commits that left a benchmark's sources alone share a revision. Each side then keeps what was measured
// at its own commit, of the variants that were measured at both.
void split_by_commit(const Origin& ref, const Origin& cmp, Attempts& ours, Attempts& theirs) {
  const auto measured_at = [all = ours](const Origin& origin) {
    Attempts kept;
    std::ranges::copy_if(all, std::back_inserter(kept), [&](const Attempt& a) {
      return origin.is_commit(a.sweep->commit_of(a.trial->run));
    });
    return kept;
  };
  const auto keep_variants_of = [](const Attempts& other, Attempts& kept) {
    std::set<std::string_view> variants;
    for (const Attempt& attempt : other) variants.insert(attempt.trial->variant);
    std::erase_if(kept, [&](const Attempt& a) { return !variants.contains(a.trial->variant); });
  };
  Attempts at_ref = measured_at(ref);
  Attempts at_cmp = measured_at(cmp);
  keep_variants_of(at_ref, at_cmp);
  keep_variants_of(at_cmp, at_ref);
  if (at_ref.empty() || at_ref.front().trial == at_cmp.front().trial) return;
  ours = std::move(at_ref);
  theirs = std::move(at_cmp);
  if (const Sweep& sweep = *ours.front().sweep; !sweep.fingerprint.empty()) {
    log::warn(
        "{} has the same sources at both commits, so a difference comes from the machine, or from a file "
        "that is not among its sources",
        sweep.benchmark);
  }
}

// Takes out the results that both sides of one file hold. A side that alone names a device keeps them, to be
// compared with the other side's other device. Returns a sweep of them, or null if there are none.
const Sweep* remove_shared_results(const Side& ref, const Side& cmp, ByDevice& ours, ByDevice& theirs) {
  if (ref.variant != cmp.variant) return nullptr;
  std::set<std::string> shared;
  const Sweep* example = nullptr;
  for (const auto& [device, attempts] : ours) {
    const auto other = std::ranges::find(theirs, device, &ByDevice::value_type::first);
    if (other == theirs.end() || other->second.front().trial != attempts.front().trial) continue;
    shared.insert(device);
    example = attempts.front().sweep;
  }
  const auto is_shared = [&](const auto& entry) { return shared.contains(entry.first); };
  if (ref.origin.device.empty() || !cmp.origin.device.empty()) std::erase_if(ours, is_shared);
  if (cmp.origin.device.empty() || !ref.origin.device.empty()) std::erase_if(theirs, is_shared);
  return example;
}

// On a CPU, the card is the host. Two hosts differ in more than the model's name tells.
void warn_of_other_device(const Attempts& ref, const Attempts& cmp) {
  const Device& ours = ref.front().sweep->device;
  const Device& theirs = cmp.front().sweep->device;
  const auto shares_host = [&](const Attempt& attempt) { return attempt.sweep->device.card == theirs.card; };
  const bool names_hosts = ours.is_cpu && theirs.is_cpu && !ours.card.empty() && !theirs.card.empty();
  if (names_hosts && std::ranges::none_of(ref, shares_host)) {
    log::warn("comparing different machines: {} on {} with {} on {}", ours.name, one_line(ours.card),
              theirs.name, one_line(theirs.card));
  } else if (ours.name != theirs.name && !is_unbuilt(*cmp.front().sweep)) {
    log::warn("comparing different devices: {} with {}", ours.name, theirs.name);
  }
}

// Models are paired by name, and then the odd one of each side.
SidePairs pair_devices(ByDevice ref, ByDevice cmp) {
  SidePairs pairs;
  std::erase_if(ref, [&](auto& of_ref) {
    const auto other = std::ranges::find(cmp, of_ref.first, &ByDevice::value_type::first);
    if (other == cmp.end()) return false;
    warn_of_other_device(of_ref.second, other->second);
    pairs.emplace_back(std::move(of_ref.second), std::move(other->second));
    cmp.erase(other);
    return true;
  });
  if (ref.size() == 1 && cmp.size() == 1) {
    warn_of_other_device(ref.front().second, cmp.front().second);
    pairs.emplace_back(std::move(ref.front().second), std::move(cmp.front().second));
    return pairs;
  }
  for (auto& [device, attempts] : ref) pairs.emplace_back(std::move(attempts), Attempts{});
  for (auto& [device, attempts] : cmp) pairs.emplace_back(Attempts{}, std::move(attempts));
  return pairs;
}

std::vector<std::pair<std::string, std::string>> pair_benchmarks(const Side& ref, const Side& cmp,
                                                                 const Selection& selection) {
  const std::vector<std::string> ours = ref.results.benchmarks();
  const std::vector<std::string> theirs = cmp.results.benchmarks();
  std::set<std::string> all(ours.begin(), ours.end());
  all.insert(theirs.begin(), theirs.end());
  const std::vector<std::string> names = selection.benchmarks_among({all.begin(), all.end()});
  // NVBench's files are named after their executables, which people rename.
  if (ours.size() == 1 && theirs.size() == 1 && ours != theirs) {
    log::warn("comparing differently named benchmarks: {} with {}", ours.front(), theirs.front());
    return {{ours.front(), theirs.front()}};
  }
  std::vector<std::pair<std::string, std::string>> pairs;
  pairs.reserve(names.size());
  for (const std::string& name : names) pairs.emplace_back(name, name);
  return pairs;
}

// Chooses, for one benchmark after another, the results that are compared with each other.
class SidePairer {
public:
  SidePairer(const Side& ref, const Side& cmp, const Selection& selection, bool is_named_twice)
      : ref_(ref), cmp_(cmp), check_(selection), is_named_twice_(is_named_twice) {}

  SidePairs pairs_in(const std::vector<Sweep>& of_ref, const std::vector<Sweep>& of_cmp) {
    ByDevice ours = attempts_by_device(of_ref, ref_, check_);
    ByDevice theirs = attempts_by_device(of_cmp, cmp_, check_);
    const bool is_one_file = &of_ref == &of_cmp;
    // Two variants or devices of one revision are compared, whatever became of a later build.
    const bool is_one_revision = is_one_file && ref_.origin.revision == cmp_.origin.revision &&
                                 ref_.origin.toolkit == cmp_.origin.toolkit;
    if (const Attempts failure = failed_build_of(of_cmp, cmp_.origin); !failure.empty() && !is_one_revision) {
      theirs.clear();
      for (const auto& [device, attempts] : ours) theirs.emplace_back(device, failure);
    } else if (is_one_file && !is_named_twice_) {
      if (ref_.origin.names_commit(of_ref) && cmp_.origin.names_commit(of_ref)) {
        for (auto& [device, attempts] : ours) {
          const auto other = std::ranges::find(theirs, device, &ByDevice::value_type::first);
          if (other != theirs.end() && ref_.variant == cmp_.variant &&
              other->second.front().trial == attempts.front().trial)
            split_by_commit(ref_.origin, cmp_.origin, attempts, other->second);
        }
      }
      const Sweep* const shared = remove_shared_results(ref_, cmp_, ours, theirs);
      if (shared != nullptr && (ours.empty() || theirs.empty() || ref_.origin.device == cmp_.origin.device))
        on_both_sides_.push_back(heading_of(shared->benchmark, *shared));
    }
    return pair_devices(std::move(ours), std::move(theirs));
  }

  // Says what was left out. Throws Error if the selection, or leaving that out, left nothing to compare.
  void conclude(bool has_compared) const {
    check_.conclude();
    if (on_both_sides_.empty()) return;
    if (!has_compared) {
      throw Error(
          "both sides are the same results, of {}; name another revision, variant or device for one side",
          on_both_sides_.front());
    }
    log::warn("left out {} whose two sides are the same results, such as {}",
              count_of(on_both_sides_.size(), "benchmark"), on_both_sides_.front());
  }

private:
  const Side& ref_;
  const Side& cmp_;
  SelectionCheck check_;
  bool is_named_twice_;
  std::vector<std::string> on_both_sides_;
};

}  // namespace

void compare_sides(const Side& ref, const Side& cmp, const Selection& selection, const VerdictRules& rules,
                   const std::function<void(const Comparisons&)>& visit, const SideOptions& options) {
  SidePairer pairer(ref, cmp, selection, options.is_named_twice);
  size_t matched = 0;
  size_t in_ref = 0;
  size_t in_cmp = 0;
  const auto count_and_visit = [&](const Comparisons& comparisons) {
    matched += comparisons.matched.size();
    in_ref += comparisons.only_in_ref.size();
    in_cmp += comparisons.only_in_cmp.size();
    visit(comparisons);
  };
  const auto needs_portions = [&](const std::pair<Attempts, Attempts>& sides) {
    return options.allows_portions &&
           count_results(sides.first) + count_results(sides.second) > results_in_comparison_portion;
  };
  const bool is_one_reader = &ref.results == &cmp.results;
  const auto names = pair_benchmarks(ref, cmp, selection);
  const auto read_both = [&](size_t i) {
    const SharedSweeps first = ref.results.view(names[i].first);
    return std::pair(first, is_one_reader ? first : cmp.results.view(names[i].second));
  };
  const auto weight = [](const auto& both) {
    return share_of_batch(both.first) + share_of_batch(both.second);
  };
  const StateFilter filter = states_in(selection);
  read_ahead(names.size(), read_both, weight, [&](const auto& batch) {
    SidePairs pairs;
    for (const auto& [first, second] : batch) append(pairs, pairer.pairs_in(*first, *second));
    std::vector<Comparisons> whole(pairs.size());
    parallel_for(pairs.size(), [&](size_t i) {
      if (!needs_portions(pairs[i])) whole[i] = compare(pairs[i].first, pairs[i].second, filter, rules);
    });
    for (size_t i = 0; i < pairs.size(); ++i) {
      if (needs_portions(pairs[i])) {
        compare_in_portions(pairs[i].first, pairs[i].second, filter, rules, results_in_comparison_portion,
                            count_and_visit);
      } else {
        count_and_visit(whole[i]);
      }
    }
  });
  pairer.conclude(matched > 0);
  if (matched > 0) return;
  for (const auto& [side, states] : {std::pair(&ref, in_ref), std::pair(&cmp, in_cmp)}) {
    if (states == 0 && !side->origin.commit.empty())
      throw Error("{}", side->origin.describe_missing_commit());
  }
  throw Error(
      "the two sides share no state ({} in the first, {} in the second); `tunedb analyze --list-benches` "
      "shows what a file holds",
      in_ref, in_cmp);
}

}  // namespace tunedb
