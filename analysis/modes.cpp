#include "analysis/modes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

namespace tunedb {
namespace {

// Two values alone may as well be two modes. They count as a grid only up to twice a GPU's coarsest tick.
constexpr double coarsest_usual_tick = 2.1e-6;
constexpr double least_share_on_grid = 0.6;
constexpr double stray_reach = 0.35;  // in ticks: how far beside the grid a stray sample lands

// A time, and the number of samples that have exactly that time.
struct CountedTime {
  float time = 0;
  uint32_t count = 0;
};

std::vector<CountedTime> counted_times(Sorted times) {
  std::vector<CountedTime> counted(times.size());
  size_t last = 0;
  counted[0] = {times[0], 1};
  uint32_t first = 0;
  for (uint32_t i = 1; i < times.size(); ++i) {
    const bool is_new = times[i] != times[i - 1];
    last += is_new ? 1 : 0;
    first = is_new ? i : first;
    counted[last] = {times[i], i + 1 - first};
  }
  counted.resize(last + 1);
  return counted;
}

// The smallest distance between two values that each occur at least `least` times.
double smallest_gap(const std::vector<CountedTime>& counted, uint32_t least) {
  double gap = std::numeric_limits<double>::infinity();
  double previous = -gap;
  for (const CountedTime& value : counted) {
    if (value.count < least) continue;
    gap = std::min(gap, value.time - previous);
    previous = value.time;
  }
  return gap;
}

// A grid through one value. Its step is refined as values farther out are found on it, because the
// gap between two neighbouring floats is too rough to be multiplied.
class Grid {
public:
  Grid(const CountedTime& anchor, double step) : anchor_(anchor.time), step_(step), on_grid_(anchor.count) {}

  void add(const CountedTime& value) {
    const double distance = std::abs(value.time - anchor_);
    const auto steps = static_cast<double>(std::llround(std::min(distance / step_, 1e15)));
    const double miss = std::abs(distance - steps * step_);
    const double rounding = std::numeric_limits<float>::epsilon() * std::max<double>(value.time, anchor_);
    if (steps > 0 && miss <= std::min(step_ / 8, step_ / 200 + 2 * rounding * (1 + steps / measured_over_))) {
      on_grid_ += value.count;
      ++points_;
      if (steps > measured_over_) {
        step_ = distance / steps;
        measured_over_ = steps;
      }
    } else {
      commonest_stray_ = std::max<size_t>(commonest_stray_, value.count);
      if (miss > stray_reach * step_) between_ += value.count;
    }
  }

  bool explains(size_t samples) const {
    const bool is_chance = on_grid_ < points_ + 2 && points_ < 6;
    const bool is_finer_grid = commonest_stray_ > 3 + samples / 25 || between_ > samples / 25;
    return share_of(on_grid_, samples) >= least_share_on_grid && !is_chance && !is_finer_grid &&
           (points_ > 2 || step_ <= coarsest_usual_tick);
  }
  double step() const { return step_; }

private:
  double anchor_;
  double step_;
  double measured_over_ = 1;  // steps
  size_t on_grid_;
  size_t points_ = 1;
  size_t between_ = 0;
  size_t commonest_stray_ = 0;
};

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
//
// The times are divided into cells of equal counts, so a wide cell is a thin place. A valley is a few cells
// so wide that, on each side of them, a stretch of that width holds significantly more samples.
// Only the cells' edges are read, so the cost hardly depends on the number of samples.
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

double timer_tick(Sorted times) {
  const std::vector<CountedTime> counted = counted_times(times);
  const auto anchor = std::ranges::max_element(counted, {}, &CountedTime::count);
  uint32_t runner_up = 0;
  for (const CountedTime& value : counted) {
    if (&value != &*anchor) runner_up = std::max(runner_up, value.count);
  }

  // Floats are a grid themselves.
  const double finest = 6.0 * std::numeric_limits<float>::epsilon() * anchor->time;
  double tried = 0;
  for (uint32_t least = runner_up; least > 0; least /= 2) {
    const double step = smallest_gap(counted, least);
    if (step <= finest) break;
    if (step == tried) continue;
    tried = step;
    Grid grid(*anchor, step);
    for (auto above = anchor + 1; above != counted.end(); ++above) grid.add(*above);
    for (auto below = anchor; below != counted.begin();) grid.add(*--below);
    if (grid.explains(times.size())) return grid.step();
  }
  return 0;
}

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
