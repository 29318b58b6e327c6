#include "nvbench_like/analyse/warnings.hpp"

#include <fmt/format.h>

#include <array>

#include "nvbench_like/stats/series.hpp"
#include "nvbench_like/stats/shape.hpp"

namespace nvbench::internal {

namespace {

/// A warning's text, if a lower SM clock accounts for half or more of what the slower samples lose.
std::optional<std::string> blame_clock(const std::vector<double>& times,
                                       const std::vector<double>& clocks,
                                       const advice_names& names) {
  const double border = mean_of(times);
  std::array<std::vector<double>, 2> grouped_times;
  std::array<std::vector<double>, 2> grouped_clocks;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (clocks[i] > 0) {
      grouped_times.at(times[i] > border ? 1 : 0).push_back(times[i]);
      grouped_clocks.at(times[i] > border ? 1 : 0).push_back(clocks[i]);
    }
  }
  if (grouped_times[0].empty() || grouped_times[1].empty()) {
    return std::nullopt;
  }
  const double loss = median_of(grouped_times[1]) / median_of(grouped_times[0]) - 1;
  const double high = median_of(grouped_clocks[0]);
  const double low = median_of(grouped_clocks[1]);
  if (high / low - 1 < loss / 2) {
    return std::nullopt;
  }
  return fmt::format(
      "The SM clock dropped from {:.0f} to {:.0f} MHz in {:.0f}% of the samples, which are {:.1f}% "
      "slower. Try {}.",
      high / 1e6, low / 1e6,
      100 * static_cast<double>(grouped_times[1].size()) / static_cast<double>(times.size()),
      100 * loss, names.lock_clocks);
}

}  // namespace

void warn_of_ending(state_result& outcome, std::string_view metric, const sample_set& samples) {
  if (samples.end == sample_set::ending::noise) {
    outcome.warn("machine_noise", metric,
                 fmt::format("The machine is noisy: more samples no longer narrowed the interval, "
                             "which is wider to allow for that. Give {} to sample on.",
                             outcome.names.max_time));
  } else if (samples.end == sample_set::ending::timeout) {
    outcome.warn("timeout", metric,
                 fmt::format("The measurement timed out after {:.3g} s and {} samples.",
                             samples.walltime, samples.times.size()));
  } else if (samples.end == sample_set::ending::limit) {
    outcome.warn(
        "sample_limit", metric,
        fmt::format("The measurement stopped at the limit of {} samples.", samples.times.size()));
  }
}

void warn_unless_converged(state_result& outcome, std::string_view metric, const estimate& reached,
                           const sample_set& samples, double precision) {
  if (reached.converged || reached.time.typical <= 0) {
    return;
  }
  const double width = (reached.time.high - reached.time.low) / (2 * reached.time.typical);
  if (width > precision && width <= 2 * precision) {
    return;  // A near miss changes no conclusion, and the interval is shown beside the time.
  }
  outcome.warn(
      "not_converged", metric,
      width > precision
          ? fmt::format("Not converged: the interval is ±{:.2g}%, not ±{:.2g}%, after {} samples. "
                        "Try a longer {}.",
                        100 * width, 100 * precision, samples.times.size(), outcome.names.max_time)
          : fmt::format("Not converged: {} samples are too few, or too unsteady, to trust the "
                        "interval. Try a longer {}.",
                        samples.times.size(), outcome.names.max_time));
}

void warn_of_shape(state_result& outcome, std::string_view metric, const std::vector<double>& times,
                   const sample_set& samples, bool is_on_gpu) {
  // On an idle H200, most kernels that touch memory fall into two groups about 1 us apart.
  constexpr double gpu_jitter = 1.5e-6;
  const double least_gap = is_on_gpu ? gpu_jitter : 0;
  // Where it is not known which rounds waited for a processor, any slow one may have.
  const double excused = samples.waits.empty() && !was_held(samples) ? samples.descheduled : 0;
  auto stalled = find_stalls(without_waits(times, samples), least_gap, excused);
  const auto drift = find_drift(times);
  auto modes = find_two_modes(times);
  if (modes && modes->upper - modes->lower < least_gap) {
    modes.reset();
  }
  // Behind a hold, so wide a gap is the work's own, and the typical time shows only one side.
  constexpr double gap_of_other_work = 10e-6;
  if (!stalled && modes && was_held(samples) && modes->upper - modes->lower > gap_of_other_work) {
    stalled = find_stalls(times, least_gap, 0, modes);
  }
  if (!stalled && !drift && !modes) {
    return;
  }
  if (auto message = blame_clock(times, samples.sm_clocks, outcome.names)) {
    outcome.warn("clock_drop", metric, std::move(*message));
    return;
  }
  if (stalled) {
    outcome.warn("stalls", metric,
                 fmt::format("Stalls recur: {:.2g}% of the samples take {:.1f}x as long, and add "
                             "{:.0f}% to the mean. The typical time does not show that.",
                             100 * stalled->share, stalled->slowdown, 100 * stalled->added));
  }
  if (drift) {
    outcome.warn("drift", metric,
                 fmt::format("The time drifted by {:+.1f}% while it was measured. If the "
                             "launcher's own state grows, restore it in a prepare step.",
                             100 * *drift));
  } else if (modes && !stalled) {
    outcome.warn(
        "two_modes", metric,
        fmt::format("The samples have two modes: {:.0f}% of them take {:.1f}% less time "
                    "than the rest.",
                    100 * (1 - modes->upper_share), 100 * (1 - modes->lower / modes->upper)));
  }
}

}  // namespace nvbench::internal
