#include "nvbench_like/stats/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "nvbench_like/stats/series.hpp"

namespace nvbench::internal {
namespace {

constexpr std::size_t batch_count = 10;
/// Student's t at 0.995 for that many batches. The surplus over 95% pays for looking many times.
constexpr double interval_factor = 3.25;
constexpr double least_independent_samples = 25;

interval interval_around(double typical, double below, double above) {
  return {typical, std::max(typical - below, 0.0), typical + above};
}

/// Too few samples say nothing of their spread but their range.
estimate estimate_from_few(series samples, double step) {
  const double typical = fit_clipped_mean(samples, step).center;
  const auto [low, high] = std::minmax_element(samples.begin(), samples.end());
  if (*high - *low < step / 2) {
    return {interval_around(typical, step, step)};
  }
  return {{typical, std::max(*low, 0.0), *high}};
}

/// How much each sample pulls on the clipped mean. Their mean has the same variance as it has.
std::vector<double> influences(series samples, const clipped_mean& fit) {
  const auto within_reach = std::count_if(samples.begin(), samples.end(), [&](double sample) {
    return std::abs(sample - fit.center) <= fit.reach;
  });
  const double share = std::max(static_cast<double>(within_reach) / samples.count(), 0.5);
  std::vector<double> scores(samples.size());
  std::transform(samples.begin(), samples.end(), scores.begin(),
                 [&](double sample) { return fit.offset(sample) / share; });
  return scores;
}

/// How many consecutive scores are worth one independent one: the more cautious of the answers
/// from batch means and from neighbours.
double correlation_length(series scores, double variance) {
  if (variance <= 0) {
    return 1;
  }
  std::vector<double> means(batch_count);
  for (std::size_t i = 0; i < batch_count; ++i) {
    means[i] = mean_of(scores.piece(i, batch_count));
  }
  const double length = scores.piece(0, batch_count).count();
  const double r = autocorrelation_of(scores);
  return std::max(length * variance_of(means) / variance, (1 + r) / (1 - r));
}

}  // namespace

estimate estimate_typical(const std::vector<double>& samples, double precision) {
  const series all{samples};
  const double step = resolution_of(samples);
  if (all.size() < batch_count) {
    return estimate_from_few(all, step);
  }
  const series warm_up = all.first(std::min(all.size() / 4, all.size() - batch_count));
  const series kept = all.last(all.size() - warm_up.size());

  const clipped_mean fit = fit_clipped_mean(kept, step);
  const std::vector<double> scores = influences(kept, fit);
  const double variance = variance_of(scores);
  const double independent = kept.count() / correlation_length(scores, variance);
  const double half_width =
      std::max(interval_factor * std::sqrt(variance / independent), 3 * step / kept.count());

  const double tolerance = precision * fit.center;
  const bool is_narrow = half_width <= tolerance;
  const bool converged = is_narrow && independent >= least_independent_samples &&
                         std::abs(fit_clipped_mean(warm_up, step).center - fit.center) <= tolerance;
  return {interval_around(fit.center, half_width, half_width), is_narrow, converged};
}

}  // namespace nvbench::internal
