#include "driver/search/gaussian_process.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "util/ranges.hpp"

namespace tunedb {
namespace {

constexpr double usual_noise = 0.01;
// Keeps the covariance positive definite, though its entries are rounded to floats.
constexpr double least_noise = 1e-4;
// The logarithm of a weight departs from the usual by a normal term of its own and one of its group.
constexpr double single_variance = 1.2 * 1.2;
constexpr double group_variance = 2.0 * 2.0;
constexpr double noise_variance = 1.5 * 1.5;
// The stride never shrinks to nothing, because every result moves the optimum.
constexpr double least_stride = 0.05;
constexpr double most_stride = 0.5;

using Eigen::ArrayXf;
using Eigen::ArrayXXf;
using Eigen::Index;
using Eigen::Lower;
using Eigen::MatrixXd;
using Eigen::MatrixXf;
using Eigen::VectorXd;

// The correlation of points with the known ones: 1 / (1 + a weighted sum of their gaps). Its long tail lets
// distant results still say something.
class Kernel {
public:
  Kernel(const std::vector<Feature>& features, const KernelWeights& weights,
         const std::vector<Position>& known)
      : known_(std::ssize(known), std::ssize(features)) {
    for (size_t f = 0; f < features.size(); ++f)
      terms_.push_back({features[f].is_smooth(), weights.of_feature(f)});
    for (Index i = 0; i < known_.rows(); ++i) known_.row(i) = ArrayXf::Map(known[i].data(), known_.cols());
  }

  // With the last known points, as many as `correlations` holds.
  void correlate(const Position& point, Eigen::Ref<ArrayXf> correlations) const {
    correlations.setZero();
    for (Index f = 0; f < known_.cols(); ++f) {
      with_gaps(f, point[f], correlations.size(),
                [&](const auto& gaps) { correlations += terms_[f].weight * gaps; });
    }
    correlations = (1 + correlations).inverse();
  }

  // Adds to each feature's sum its gaps between a known point and the later ones, each times its factor.
  void add_gaps(Index point, const ArrayXf& factors, std::vector<double>& sums) const {
    for (Index f = 0; f < known_.cols(); ++f) {
      with_gaps(f, known_(point, f), factors.size(),
                [&](const auto& gaps) { sums[f] += (factors * gaps).sum(); });
    }
  }

  size_t feature_count() const { return terms_.size(); }

private:
  struct Term {
    bool is_smooth;
    float weight;
  };

  void with_gaps(Index feature, float coordinate, Index count, const auto& use) const {
    const auto differences = known_.col(feature).tail(count) - coordinate;
    if (terms_[feature].is_smooth) {
      use(differences.square());
    } else {
      use(differences.abs().min(1.0F));
    }
  }

  std::vector<Term> terms_;
  ArrayXXf known_;  // a row for each point
};

}  // namespace

KernelWeights::KernelWeights(const std::vector<Feature>& features) {
  for (const Feature& feature : features) weights_.push_back({feature.parameter, feature.usual_weight});
  weights_.push_back({features.empty() ? 0 : features.back().parameter + 1, usual_noise});
}

double KernelWeights::noise() const { return least_noise + weights_.back().value; }

std::vector<double> KernelWeights::prior_slopes() const {
  const auto departure = [](const Weight& weight) { return std::log(weight.value / weight.usual); };
  std::vector<double> sums(weights_.back().group + 1);
  std::vector<double> sizes(sums.size());
  for (const Weight& weight : weights_) {
    sums[weight.group] += departure(weight);
    sizes[weight.group] += 1;
  }
  std::vector<double> slopes = mapped(weights_, [&](const Weight& weight) {
    const double shared = sums[weight.group] / (sizes[weight.group] + single_variance / group_variance);
    return (shared - departure(weight)) / single_variance;
  });
  slopes.back() = -departure(weights_.back()) / noise_variance;
  return slopes;
}

// Rprop: only the sign of a slope counts, so it needs neither a line search nor a scale.
void KernelWeights::climb(const std::vector<double>& slopes) {
  const std::vector<double> priors = prior_slopes();
  for (size_t i = 0; i < weights_.size(); ++i) {
    Weight& weight = weights_[i];
    const double slope = slopes[i] * weight.value + priors[i];
    const bool has_turned = slope * weight.last_slope < 0;
    weight.stride = std::clamp(weight.stride * (has_turned ? 0.5 : 1.2), least_stride, most_stride);
    weight.value *= std::exp(std::copysign(weight.stride, slope));
    weight.last_slope = slope;
  }
}

double Prediction::log_expected_gain(double target) const {
  const double z = (target - mean) / spread;
  const double log_density = -(z * z + std::log(2 * std::numbers::pi)) / 2;
  // Far out the two terms below underflow, and candidates would tie.
  if (z < -20) return std::log(spread / (z * z)) + log_density;
  return std::log(spread * (std::exp(log_density) + z * std::erfc(-z / std::numbers::sqrt2) / 2));
}

// The fitted model, in the form that predictions need.
struct GaussianProcess::Posterior {
  Kernel kernel;
  MatrixXf correlations;  // the lower half
  Eigen::LLT<MatrixXd> factor;
  MatrixXf rounded_factor;  // rating candidates is most of the work, and floats halve it
  VectorXd influences;      // of each loss on the mean
  double level = 0;         // the mean far from all points
  double variance = 0;
};

GaussianProcess::GaussianProcess(const std::vector<Feature>& features, const KernelWeights& weights,
                                 const std::vector<Position>& points, const std::vector<double>& losses)
    : posterior_(std::make_unique<Posterior>(Kernel(features, weights, points))) {
  Posterior& p = *posterior_;
  const Index count = std::ssize(points);
  p.correlations.setZero(count, count);
  for (Index j = 0; j < count; ++j)
    p.kernel.correlate(points[j], p.correlations.col(j).tail(count - j).array());
  p.factor.compute(p.correlations.cast<double>() + weights.noise() * MatrixXd::Identity(count, count));
  p.rounded_factor = p.factor.matrixLLT().cast<float>();

  // The level and the variance take their most likely values, which have a closed form.
  const Index measured = std::ssize(losses);
  const auto lower = p.factor.matrixLLT().topLeftCorner(measured, measured).triangularView<Lower>();
  const VectorXd ones = lower.solve(VectorXd::Ones(measured));
  VectorXd whitened = lower.solve(VectorXd::Map(losses.data(), measured));
  p.level = ones.dot(whitened) / ones.squaredNorm();
  whitened -= p.level * ones;
  p.variance = std::max(whitened.squaredNorm() / static_cast<double>(measured), 1e-12);
  p.influences = VectorXd::Zero(count);
  p.influences.head(measured) = lower.transpose().solve(whitened);
}

GaussianProcess::~GaussianProcess() = default;

std::vector<Prediction> GaussianProcess::predict(const std::vector<Position>& points) const {
  const Posterior& p = *posterior_;
  std::vector<Prediction> predictions(points.size());
  MatrixXf columns(p.influences.size(), std::ssize(points));
  for (Index j = 0; j < columns.cols(); ++j) {
    p.kernel.correlate(points[j], columns.col(j).array());
    predictions[j].mean = p.level + columns.col(j).cast<double>().dot(p.influences);
  }
  p.rounded_factor.triangularView<Lower>().solveInPlace(columns);
  for (Index j = 0; j < columns.cols(); ++j) {
    predictions[j].spread = std::sqrt(p.variance * std::max(1.0 - columns.col(j).squaredNorm(), 1e-6));
  }
  return predictions;
}

double GaussianProcess::least_mean() const {
  const Posterior& p = *posterior_;
  const MatrixXd correlations = p.correlations.cast<double>();
  return p.level + (correlations.selfadjointView<Lower>() * p.influences).minCoeff();
}

// The derivative by any w is -trace(S dK/dw) / 2, where S is the inverse of K less the part the losses
// explain.
std::vector<double> GaussianProcess::likelihood_slopes() const {
  const Posterior& p = *posterior_;
  const Index count = p.influences.size();
  MatrixXd surplus = p.factor.solve(MatrixXd::Identity(count, count));
  surplus.noalias() -= p.influences / p.variance * p.influences.transpose();
  std::vector<double> slopes(p.kernel.feature_count());
  for (Index j = 0; j + 1 < count; ++j) {
    const Index later = count - j - 1;
    const auto steepness = p.correlations.col(j).tail(later).array().square();  // of 1 / (1 + sum)
    p.kernel.add_gaps(j, surplus.col(j).tail(later).array().cast<float>() * steepness, slopes);
  }
  slopes.push_back(-surplus.trace() / 2);
  return slopes;
}

}  // namespace tunedb
