#include "analysis/modes.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include <algorithm>
#include "analysis/timer_tick.hpp"

// The times are divided into cells of equal counts, so a wide cell is a thin place. A valley is a few cells
// so wide that, on each side of them, a stretch of that width holds significantly more samples.
// Only the cells' edges are read, so the cost hardly depends on the number of samples.
namespace tunedb {
namespace {

constexpr size_t most_cells = 64;
constexpr size_t fewest_peak_cells = 4;
constexpr double least_contrast = 1.5;  // a peak's density over the valley's
// The least difference between the square roots of a peak's count and a valley's. Each root has a standard
// deviation of one half.
constexpr double firm_proof = 2.85;
constexpr double enough_to_suspect = 2.4;

// A stretch of times that holds few samples, between two modes.
struct Valley {
  size_t first = 0;  // edges of cells
  size_t last = 0;
  float depth = 0;  // its width over that of the broader peak
};

// Cuts sorted times into modes at the valleys of their density.
class ModeFinder {
public:
  ModeFinder(Sorted times, double proof)
      : times_(times),
        cells_(std::min(most_cells, times.size() - 1)),
        // Fewer cells give chance fewer places to make a valley.
        proof_(proof - 0.6 * share_of(most_cells - cells_, most_cells)) {
    for (size_t edge = 0; edge <= cells_; ++edge) edges_[edge] = times_[rank(edge)];
  }

  std::vector<Sorted> modes(double tick) {
    grid_gap_ = static_cast<float>(1.5 * tick);
    std::vector<Sorted> found;
    split(0, cells_, times_, found);
    return found;
  }

  // Without a value that fills a cell, no grid is coarse enough to matter.
  bool has_full_cell() const {
    const auto edges = std::span(edges_).first(cells_ + 1);
    return std::ranges::adjacent_find(edges) != edges.end();
  }

  // The narrowest cell that has a width, which is about the tick or less; 0 if so few have one that it
  // may be the gap between two modes.
  double narrowest_step() const {
    constexpr size_t fewest_steps = 5;
    size_t steps = 0;
    float narrowest = std::numeric_limits<float>::infinity();
    for (size_t edge = 0; edge < cells_; ++edge) {
      const float width = edges_[edge + 1] - edges_[edge];
      steps += width > 0 ? 1 : 0;
      narrowest = std::min(narrowest, width > 0 ? width : narrowest);
    }
    return steps >= fewest_steps ? narrowest : 0;
  }

private:
  size_t rank(size_t edge) const {
    return cells_ < most_cells ? edge : edge * (times_.size() - 1) / most_cells;
  }

  // How many cells a peak must fit into the width of a valley of `span` cells.
  size_t peak_cells(size_t span) const {
    const double per_cell = share_of(times_.size() - 1, cells_);
    const double inside = std::ceil(per_cell * static_cast<double>(span)) - 1;
    const double peak = std::max(square(std::sqrt(inside + 0.375) + proof_) - 1.375, least_contrast * inside);
    return std::max(fewest_peak_cells, static_cast<size_t>(std::ceil(peak / per_cell)));
  }

  std::optional<Valley> deepest_valley(size_t first, size_t last, size_t span) const {
    if (last - first < 2 * fewest_peak_cells + span) return std::nullopt;
    const size_t peak = peak_cells(span);
    if (last - first < 2 * peak + span) return std::nullopt;
    std::array<float, most_cells + 1> narrowest_before;
    float narrowest = std::numeric_limits<float>::infinity();
    for (size_t edge = first + peak; edge + span + peak <= last; ++edge) {
      narrowest = std::min(narrowest, edges_[edge] - edges_[edge - peak]);
      narrowest_before[edge] = narrowest;
    }
    std::optional<Valley> deepest;
    narrowest = std::numeric_limits<float>::infinity();
    for (size_t edge = last - peak - span; edge >= first + peak; --edge) {
      narrowest = std::min(narrowest, edges_[edge + span + peak] - edges_[edge + span]);
      const float width = edges_[edge + span] - edges_[edge] - grid_gap_;
      const float peak_width = std::max(narrowest_before[edge], narrowest);
      if (width <= peak_width) continue;
      const float depth = width / (peak_width + width / 1024);  // a peak may have no width
      if (!deepest || depth > deepest->depth) deepest = Valley{edge, edge + span, depth};
    }
    return deepest;
  }

  // The first sample above the middle of the valley.
  const float* cut_in(const Valley& valley) const {
    const double middle = (double{edges_[valley.first]} + edges_[valley.last]) / 2;
    return times_.data() + count_below(times_, middle);
  }

  void split(size_t first, size_t last, Sorted part, std::vector<Sorted>& found) const {
    for (const size_t span : {1, 2, 4, 8}) {
      const std::optional<Valley> valley = deepest_valley(first, last, span);
      if (!valley) continue;
      const auto below = static_cast<size_t>(cut_in(*valley) - part.data());
      split(first, valley->first, part.first(below), found);
      split(valley->last, last, part.subspan(below), found);
      return;
    }
    found.push_back(part);
  }

  Sorted times_;
  size_t cells_;
  double proof_;
  float grid_gap_ = 0;  // the width that the timer alone leaves empty, strays allowed for
  std::array<float, most_cells + 1> edges_{};
};

}  // namespace

std::vector<Sorted> split_into_modes(Sorted times, double tick) {
  return ModeFinder(times, firm_proof).modes(tick);
}

// Finding the tick costs more than all the rest of a verdict, so it is put off until it is needed.
std::vector<Sorted> suspect_modes(Sorted times) {
  ModeFinder finder(times, enough_to_suspect);
  if (!finder.has_full_cell()) return finder.modes(0);
  // If the middle samples differ, Q90 - Q10 spans a tick.
  if (quantile(times, 0.4) < quantile(times, 0.6)) {
    std::vector<Sorted> modes = finder.modes(finder.narrowest_step());
    if (modes.size() == 1) return modes;
  }
  return finder.modes(timer_tick(times));
}

}  // namespace tunedb
