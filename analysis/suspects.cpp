#include "analysis/suspects.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "util/ranges.hpp"

namespace tunedb {

Suspects::Suspects(GitCommit good, std::vector<GitCommit> commits)
    : commits_(std::move(commits)), good_{std::move(good)} {}

std::set<std::string> Suspects::lineage(const std::string& hash) const {
  std::set<std::string> wanted = {hash};
  std::set<std::string> found;
  for (const GitCommit& commit : commits_) {
    if (wanted.erase(commit.hash) == 0) continue;
    found.insert(commit.hash);
    wanted.insert(commit.parents.begin(), commit.parents.end());
  }
  return found;
}

const GitCommit& Suspects::good_parent() const {
  for (const GitCommit& good : std::views::reverse(good_)) {
    const auto is_child = [&](const GitCommit& commit) { return contains(commit.parents, good.hash); };
    if (std::ranges::any_of(commits_, is_child)) return good;
  }
  return good_.front();
}

std::optional<GitCommit> Suspects::next() const {
  // A commit's place is the number of suspects that would be left if it were slow.
  std::map<std::string, ptrdiff_t> places;
  std::set<ptrdiff_t> taken = {0, std::ssize(commits_)};
  for (const GitCommit& commit : std::views::reverse(commits_)) {
    std::vector<std::string> parents = commit.parents;
    std::erase_if(parents, [&](const std::string& parent) { return !places.contains(parent); });
    const ptrdiff_t place =
        parents.size() == 1 ? places[parents.front()] + 1 : std::ssize(lineage(commit.hash));
    places[commit.hash] = place;
    if (passed_over_.contains(commit.hash)) taken.insert(place);
  }
  // The neighbours of a commit that does not build often do not build either, so the choice keeps away from
  // such commits as it does from the two ends.
  std::optional<GitCommit> best;
  ptrdiff_t best_distance = -1;
  for (size_t i = 1; i < commits_.size(); ++i) {
    if (passed_over_.contains(commits_[i].hash)) continue;
    const ptrdiff_t place = places[commits_[i].hash];
    const auto above = taken.lower_bound(place);
    const ptrdiff_t distance = std::min(*above - place, place - *std::prev(above));
    if (distance <= best_distance) continue;
    best = commits_[i];
    best_distance = distance;
  }
  return best;
}

void Suspects::mark_slow(const GitCommit& commit) {
  const std::set<std::string> kept = lineage(commit.hash);
  std::erase_if(commits_, [&](const GitCommit& suspect) { return !kept.contains(suspect.hash); });
}

void Suspects::mark_good(const GitCommit& commit) {
  const std::set<std::string> cleared = lineage(commit.hash);
  good_.push_back(commit);
  std::erase_if(commits_, [&](const GitCommit& suspect) { return cleared.contains(suspect.hash); });
}

}  // namespace tunedb
