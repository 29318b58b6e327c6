#include "nvbench_like/stats/shape.hpp"

#include <algorithm>
#include <cmath>

#include "nvbench_like/stats/estimate.hpp"
#include "nvbench_like/stats/series.hpp"

namespace nvbench::internal {
namespace {

/// A smaller drift, or a smaller gap between modes, is not worth a warning.
constexpr double least_effect = 0.02;
constexpr std::size_t block_count = 10;

series without_warm_up(series samples) { return samples.last(samples.size() - samples.size() / 5); }

/// Kendall's rank correlation with time: 1 if each level is above all those before it.
double steadiness_of_trend(series levels) {
  double score = 0;
  for (std::size_t late = 1; late < levels.size(); ++late) {
    for (std::size_t early = 0; early < late; ++early) {
      score += (levels[late] > levels[early] ? 1 : 0) - (levels[late] < levels[early] ? 1 : 0);
    }
  }
  return std::abs(score) / (levels.count() * (levels.count() - 1) / 2);
}

/// The standard deviation of the change, first sample to last, that noise alone would show.
///
/// The noise is taken as autoregressive. Its size comes from the jumps between neighbours, so that
/// the curve of a real drift does not pass for noise.
double chance_change(series samples, double slope, double step) {
  std::vector<double> residuals(samples.size());
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    residuals[i] = samples[i] - slope * static_cast<double>(i);
  }
  const clipped_mean fit = fit_clipped_mean(residuals, step);
  for (double& residual : residuals) {
    residual = fit.offset(residual);
  }
  double jumps = 0;
  for (std::size_t i = 1; i < residuals.size(); ++i) {
    jumps += (residuals[i] - residuals[i - 1]) * (residuals[i] - residuals[i - 1]);
  }
  const double count = samples.count();
  const double jump_variance = jumps / (count - 1);
  // Removing a line from a short series hides some of its correlation.
  const double r = std::min(autocorrelation_of(residuals) + 13 / count, 0.97);
  const double if_stationary = 6 * (1 + r) / ((1 - r) * (1 - r) * count);
  const double if_random_walk = 1.2 * count;
  return std::sqrt(jump_variance * std::min(if_stationary, if_random_walk));
}

double count_near(const std::vector<double>& sorted, double center, double reach) {
  return static_cast<double>(std::upper_bound(sorted.begin(), sorted.end(), center + reach) -
                             std::lower_bound(sorted.begin(), sorted.end(), center - reach));
}

/// By how many standard deviations the samples are fewer half-way between two times than at the
/// less common of them; 0 unless that valley is deep and both times are common.
double valley_depth(const std::vector<double>& sorted, double lower, double upper) {
  const double reach = (upper - lower) / 6;
  const double peak = std::min(count_near(sorted, lower, reach), count_near(sorted, upper, reach));
  const double valley = count_near(sorted, (lower + upper) / 2, reach);
  if (peak < 0.08 * static_cast<double>(sorted.size()) || 3 * valley > peak) {
    return 0;
  }
  return (peak - valley) / std::sqrt(peak + valley);
}

/// The medians of the two groups with the deepest valley between them, if it is beyond chance.
std::optional<two_modes> best_split(const std::vector<double>& sorted, double step) {
  std::optional<two_modes> best;
  double deepest = 3.5;
  for (std::size_t percent = 10; percent <= 90; percent += 2) {
    const std::size_t split = sorted.size() * percent / 100;
    const double lower = sorted[split / 2];
    const double upper = sorted[(split + sorted.size()) / 2];
    // Under three steps, the valley could lie between two levels of the timer's grid.
    if (upper - lower < std::max(least_effect * lower, 2.99 * step)) {
      continue;
    }
    if (const double depth = valley_depth(sorted, lower, upper); depth > deepest) {
      deepest = depth;
      best = two_modes{lower, upper, 0};
    }
  }
  return best;
}

}  // namespace

std::optional<double> find_drift(const std::vector<double>& samples) {
  const series kept = without_warm_up(samples);
  if (kept.size() < block_count) {
    return std::nullopt;
  }
  const double step = resolution_of(samples);
  std::vector<double> levels(block_count);
  for (std::size_t i = 0; i < block_count; ++i) {
    levels[i] = fit_clipped_mean(kept.piece(i, block_count), step).center;
  }
  const fitted_line line = fit_line(levels);
  const double slope = line.slope / kept.piece(0, block_count).count();
  const double change = slope * kept.count();
  // The line through a steep curve starts below it, perhaps below zero.
  const double early =
      std::max(line.mean - change / 2, *std::min_element(levels.begin(), levels.end()) / 2);
  if (early <= 0 || std::abs(change) < least_effect * early || steadiness_of_trend(levels) < 0.7 ||
      std::abs(change) < 4 * chance_change(kept, slope, step)) {
    return std::nullopt;
  }
  return change / early;
}

std::optional<two_modes> find_two_modes(const std::vector<double>& samples) {
  const series kept = without_warm_up(samples);
  if (kept.size() < block_count) {
    return std::nullopt;
  }
  std::vector<double> sorted(kept.begin(), kept.end());
  std::sort(sorted.begin(), sorted.end());
  const auto rough = best_split(sorted, resolution_of(samples));
  if (!rough) {
    return std::nullopt;
  }
  const double border = (rough->lower + rough->upper) / 2;
  const auto split = static_cast<std::size_t>(
      std::lower_bound(sorted.begin(), sorted.end(), border) - sorted.begin());
  const two_modes modes{sorted[split / 2], sorted[(split + sorted.size()) / 2],
                        1 - static_cast<double>(split) / kept.count()};

  // Noise that wanders slowly also lingers in two places, but it gets from one to the other in
  // small moves. A change of mode is one jump.
  double crossings = 0;
  double distance = 0;
  for (std::size_t i = 1; i < kept.size(); ++i) {
    if ((kept[i] < border) != (kept[i - 1] < border)) {
      crossings += 1;
      distance += std::abs(kept[i] - kept[i - 1]);
    }
  }
  if (distance < 0.75 * crossings * (modes.upper - modes.lower)) {
    return std::nullopt;
  }
  return modes;
}

std::optional<stalls> find_stalls(const std::vector<double>& samples, double least_gap,
                                  double excused, const std::optional<two_modes>& modes) {
  if (samples.empty()) {
    return std::nullopt;
  }
  constexpr double shortest_time = 1e-7;  // A call that launches nothing may read as zero.
  const double step = resolution_of(samples);
  const auto border_of = [&](double time) {
    return time + std::max({0.75 * time, least_gap, 3 * step});
  };
  // Where about half the samples are slow, chance puts the median in either group.
  std::vector<double> sorted = samples;
  const auto lower = sorted.begin() + static_cast<std::ptrdiff_t>(sorted.size() * 2 / 5);
  std::nth_element(sorted.begin(), lower, sorted.end());
  const double median = median_of(samples);
  const double quick = median > border_of(*lower) ? *lower : median;
  const double usual = std::max(modes ? modes->lower : quick, shortest_time);
  const double border = modes ? (modes->lower + modes->upper) / 2 : border_of(usual);
  double count = 0;
  double excess = 0;
  double spell = 0;  // The excess of slow samples in a row, which are one event.
  double longest_spell = 0;
  for (const double sample : samples) {
    const bool is_slow = sample > border;
    count += is_slow ? 1 : 0;
    excess += is_slow ? sample - usual : 0;
    spell = is_slow ? spell + sample - usual : 0;
    longest_spell = std::max(longest_spell, spell);
  }
  const double all = static_cast<double>(samples.size());
  if (excess - std::max(longest_spell, excused) < least_stall_share * usual * all) {
    return std::nullopt;
  }
  return stalls{count / all, 1 + excess / count / usual, excess / all / usual};
}

}  // namespace nvbench::internal
