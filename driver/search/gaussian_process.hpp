#pragma once

#include <memory>
#include <vector>

#include "driver/search/features.hpp"

namespace tunedb {

// How much each feature and the noise count in the model. They are learned in small steps as results come in.
class KernelWeights {
public:
  explicit KernelWeights(const std::vector<Feature>& features);

  float of_feature(size_t index) const { return static_cast<float>(weights_[index].value); }
  // As a share of the variance of the losses.
  double noise() const;

  // Takes a step toward more probable weights, given the derivatives of the log likelihood: by the weight of
  // each feature, then by the noise.
  void climb(const std::vector<double>& slopes);

private:
  struct Weight {
    size_t group = 0;  // the features of one parameter tend to matter together
    double usual = 1;
    double value = usual;
    double stride = 0.3;  // in its logarithm
    double last_slope = 0;
  };

  std::vector<double> prior_slopes() const;

  std::vector<Weight> weights_;  // the noise last
};

// The loss that the model expects of a variant, and how sure it is.
struct Prediction {
  double mean = 0;
  double spread = 0;  // a standard deviation, above zero

  // The logarithm of how far below `target` the loss is expected to get, counting a miss as 0.
  double log_expected_gain(double target) const;
};

// Predicts a loss, and how sure it is of it, from the losses at other points.
class GaussianProcess {
public:
  // Needs at least one loss. Points beyond the last loss are being measured, and are taken to turn out as
  // predicted: that leaves the means as they are, and makes their surroundings less worth a try.
  GaussianProcess(const std::vector<Feature>& features, const KernelWeights& weights,
                  const std::vector<Position>& points, const std::vector<double>& losses);
  ~GaussianProcess();
  GaussianProcess(const GaussianProcess&) = delete;
  GaussianProcess& operator=(const GaussianProcess&) = delete;

  std::vector<Prediction> predict(const std::vector<Position>& points) const;
  // The least mean at its own points: the best loss, less the luck in it.
  double least_mean() const;
  // These are for KernelWeights::climb. Every point must have a loss.
  std::vector<double> likelihood_slopes() const;

private:
  struct Posterior;
  std::unique_ptr<Posterior> posterior_;
};

}  // namespace tunedb
