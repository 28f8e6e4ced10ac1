#include "analysis/mann_whitney.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "model/samples.hpp"

namespace tunedb {
namespace {

constexpr size_t largest_exact_size = 8;  // SciPy's choice
// Counting takes time and memory in proportion to U. Beyond this the limit is good to six digits.
constexpr double largest_counted_u = 20'000;

Sorted in_order(std::span<const float> values, std::vector<float>& storage) {
  if (std::ranges::is_sorted(values)) return values;
  storage.assign(values.begin(), values.end());
  std::ranges::sort(storage);
  return storage;
}

// What the test needs to know of how two samples interleave.
struct Ranking {
  double u = 0;     // the pairs in which a exceeds b; a tie counts half
  double ties = 0;  // the sum of t^3 - t over the groups of t equal values
};

Ranking rank(Sorted a, Sorted b) {
  Ranking ranking;
  size_t i = 0;
  size_t j = 0;
  while (i < a.size() || j < b.size()) {
    const float value = j == b.size() || (i < a.size() && a[i] < b[j]) ? a[i] : b[j];
    const size_t first_i = i;
    const size_t first_j = j;
    while (i < a.size() && !(a[i] > value)) ++i;
    while (j < b.size() && !(b[j] > value)) ++j;
    const auto group = static_cast<double>(i - first_i + j - first_j);
    ranking.u += static_cast<double>(i - first_i) * static_cast<double>(first_j + j) / 2;
    ranking.ties += group * group * group - group;
  }
  return ranking;
}

// P(U <= u). The orderings with U = k number the coefficient of q^k in the product over i = 1..m
// of (1 - q^(n+i)) / (1 - q^i).
double counted_tail(size_t m, size_t n, size_t u) {
  std::vector<double> ways(u + 1);
  ways[0] = 1;
  double orderings = 1;
  for (size_t i = 1; i <= m; ++i) {
    for (size_t k = u; k >= n + i; --k) ways[k] -= ways[k - n - i];
    for (size_t k = i; k <= u; ++k) ways[k] += ways[k - i];
    orderings *= share_of(n + i, i);
  }
  return std::accumulate(ways.begin(), ways.end(), 0.0) / orderings;
}

// P(U <= u) for a large n, where U / n is a sum of m uniform variables.
double limiting_tail(double m, double n, double u) {
  const double x = (u + (m * (m + 1) / 2 + 1) / 2) / (n + (m + 1) / 2);
  double sum = 0;
  double factor = 1 / std::tgamma(m + 1);
  for (int k = 0; k < x; ++k) {
    sum += factor * std::pow(x - k, m);
    factor *= -(m - k) / (k + 1);
  }
  return sum;
}

}  // namespace

double mann_whitney_p(std::span<const float> a, std::span<const float> b) {
  if (a.empty() || b.empty()) return 1;
  if (a.size() > b.size()) std::swap(a, b);
  std::vector<float> a_storage;
  std::vector<float> b_storage;
  const Ranking ranking = rank(in_order(a, a_storage), in_order(b, b_storage));
  const auto m = static_cast<double>(a.size());
  const auto n = static_cast<double>(b.size());
  const double u = std::min(ranking.u, m * n - ranking.u);

  if (a.size() <= largest_exact_size && ranking.ties == 0) {
    const double tail = u <= largest_counted_u ? counted_tail(a.size(), b.size(), static_cast<size_t>(u))
                                               : limiting_tail(m, n, u);
    return std::min(1.0, 2 * tail);
  }
  const double distance = m * n / 2 - u - 0.5;
  const double variance = m * n / 12 * (m + n + 1 - ranking.ties / ((m + n) * (m + n - 1)));
  return distance > 0 && variance > 0 ? std::erfc(distance / std::sqrt(2 * variance)) : 1;
}

}  // namespace tunedb
