#include "nvbench_like/analyse/sample_set.hpp"

#include <algorithm>

#include "nvbench_like/stats/estimate.hpp"
#include "nvbench_like/stats/series.hpp"
#include "nvbench_like/stats/shape.hpp"

namespace nvbench::internal {
namespace {

/// `is_void` takes a phase's position.
template <typename IsVoid>
void mark_void(sample_set& samples, const IsVoid& is_void) {
  samples.is_void = true;
  for (std::size_t i = 0; i < samples.phases.size(); ++i) {
    samples.phases[i].is_void = is_void(i);
    samples.is_void = samples.is_void && samples.phases[i].is_void;
  }
}

}  // namespace

bool was_held(const sample_set& samples) {
  return std::any_of(samples.launch_costs.begin(), samples.launch_costs.end(),
                     [](double cost) { return cost > 0; });
}

std::vector<double> without_waits(std::vector<double> times, const sample_set& samples) {
  if (samples.waits.size() != times.size() || was_held(samples)) {
    return times;
  }
  const double usual = median_of(times);
  for (std::size_t i = 0; i < times.size(); ++i) {
    times[i] = std::max(times[i] - samples.waits[i], std::min(times[i], usual));
  }
  return times;
}

void mark_void_if_empty(sample_set& samples, double empty_time) {
  constexpr double shortest_kernel = 0.4e-6;
  // An empty stream has its outliers too, but behind a hold they are shorter or rarer than this.
  constexpr double shortest_rare_work = 5e-6;
  constexpr double least_share = 0.01;
  mark_void(samples, [&](std::size_t i) {
    const std::vector<double>& times = samples.phases[i].times;
    if (typical_of(times).typical >= empty_time + shortest_kernel) {
      return false;
    }
    const auto rare_work = find_stalls(times, shortest_rare_work, 0);
    return !(was_held(samples) && rare_work && rare_work->share >= least_share);
  });
}

void mark_void_without_records(sample_set& samples) {
  mark_void(samples, [&](std::size_t i) { return mean_of(samples.phases[i].times) == 0; });
}

void mark_all_void(sample_set& samples) {
  mark_void(samples, [](std::size_t) { return true; });
}

void mark_void_as_in(sample_set& samples, const sample_set& other) {
  mark_void(samples, [&](std::size_t i) { return other.phases[i].is_void; });
}

}  // namespace nvbench::internal
