#include "nvbench_like/analyse/warnings.hpp"

#include <fmt/format.h>

#include "nvbench_like/stats/estimate.hpp"
#include "nvbench_like/stats/shape.hpp"

namespace nvbench::internal {

void warn_of_ending(state_result& outcome, std::string_view metric, const sample_set& samples) {
  if (samples.end == sample_set::ending::timeout) {
    outcome.warn("timeout", metric,
                 fmt::format("The measurement timed out after {:.3g} s and {} samples.",
                             samples.walltime, samples.times.size()));
  } else if (samples.end == sample_set::ending::limit) {
    outcome.warn(
        "sample_limit", metric,
        fmt::format("The measurement stopped at the limit of {} samples.", samples.times.size()));
  }
}

void warn_unless_converged(state_result& outcome, std::string_view metric,
                           const std::vector<double>& times, double precision) {
  const estimate reached = estimate_typical(times, precision);
  if (reached.converged || reached.time.typical <= 0) {
    return;
  }
  const double width = (reached.time.high - reached.time.low) / (2 * reached.time.typical);
  outcome.warn(
      "not_converged", metric,
      width > precision
          ? fmt::format("Not converged: the interval is ±{:.2g}%, not ±{:.2g}%, after {} samples. "
                        "Try a longer --max-time.",
                        100 * width, 100 * precision, times.size())
          : fmt::format("Not converged: {} samples are too few, or too unsteady, to trust the "
                        "interval. Try a longer --max-time.",
                        times.size()));
}

void warn_of_shape(state_result& outcome, std::string_view metric, const std::vector<double>& times,
                   bool is_on_gpu) {
  // On an idle H200, most kernels that touch memory fall into two groups about 1 us apart.
  constexpr double gpu_jitter = 1.5e-6;
  if (const auto change = find_drift(times)) {
    outcome.warn("drift", metric,
                 fmt::format("The time drifted by {:+.1f}% while it was measured. If the "
                             "launcher's own state grows, restore it in a prepare step.",
                             100 * *change));
  } else if (const auto modes = find_two_modes(times);
             modes && modes->upper - modes->lower >= (is_on_gpu ? gpu_jitter : 0)) {
    outcome.warn("two_modes", metric,
                 fmt::format("The samples have two modes: {:.0f}% of them are {:.1f}% slower than "
                             "the rest.",
                             100 * modes->upper_share, 100 * (modes->upper / modes->lower - 1)));
  }
}

}  // namespace nvbench::internal
