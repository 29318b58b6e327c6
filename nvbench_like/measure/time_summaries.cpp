#include "nvbench_like/measure/time_summaries.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "nvbench_like/core/metrics.hpp"
#include "nvbench_like/stats/descriptive.hpp"
#include "nvbench_like/stats/estimate.hpp"
#include "nvbench_like/stats/shape.hpp"

namespace nvbench::internal {
namespace {

std::string below(std::string_view tag, std::string_view leaf) {
  return std::string{tag}.append("/").append(leaf);
}

void add_shape_doubts(trial& state, std::string_view tag, const std::vector<double>& times) {
  // On an idle H200, most kernels that touch memory fall into two groups about 1 us apart.
  constexpr double gpu_jitter = 1.5e-6;
  const double least_gap = state.station != nullptr ? gpu_jitter : 0;
  if (const auto change = find_drift(times)) {
    state.warn("drift", tag,
               fmt::format("The time drifted by {:+.1f}% while it was measured. If the launcher's "
                           "own state grows, restore it in a prepare step.",
                           100 * *change));
  } else if (const auto modes = find_two_modes(times);
             modes && modes->upper - modes->lower >= least_gap) {
    state.warn("two_modes", tag,
               fmt::format("The samples have two modes: {:.0f}% of them are {:.1f}% slower than "
                           "the rest.",
                           100 * modes->upper_share, 100 * (modes->upper / modes->lower - 1)));
  }
}

void add_convergence_doubt(measurement& subject, std::string_view tag, const sample_set& samples) {
  const double precision = precision_parameters(subject).get_float64("precision");
  const estimate reached = estimate_typical(samples.times, precision);
  if (reached.converged || reached.time.typical <= 0) {
    return;
  }
  const double width = (reached.time.high - reached.time.low) / (2 * reached.time.typical);
  subject.state.warn(
      "not_converged", tag,
      width > precision
          ? fmt::format("Not converged: the interval is ±{:.2g}%, not ±{:.2g}%, after {} samples. "
                        "Try a longer --max-time.",
                        100 * width, 100 * precision, samples.times.size())
          : fmt::format("Not converged: {} samples are too few, or too unsteady, to trust the "
                        "interval. Try a longer --max-time.",
                        samples.times.size()));
}

}  // namespace

summary hidden_summary(std::string tag, std::string_view name, std::string_view hint,
                       std::string_view description, named_values::value_type value) {
  summary item = make_summary(std::move(tag), name, hint, description, std::move(value));
  item.set_string("hide", "Not a column");
  return item;
}

void add_sample_count(trial& state, std::string_view group, int64_t count) {
  state.add(make_summary(below(group, "sample_size"), "Samples", "sample_size",
                         "How many were timed", count));
}

void add_walltime(trial& state, std::string_view group, double seconds) {
  state.add(hidden_summary(below(group, "walltime"), "Walltime", "duration",
                           "Time spent on this measurement", seconds));
}

void add_statistics(trial& state, std::string_view tag, std::string_view name,
                    const std::vector<double>& times, int64_t calls) {
  constexpr std::size_t fewest_for_spread = 5;
  const descriptive all = describe(times);
  const auto per_call = [calls](double time) { return time / static_cast<double>(calls); };
  const auto add_hidden = [&](std::string_view leaf, std::string_view what, double time) {
    state.add(hidden_summary(below(tag, leaf), std::string{what}.append(" ").append(name),
                             "duration", "Of the samples", per_call(time)));
  };
  add_hidden("min", "Min", all.min);
  add_hidden("max", "Max", all.max);
  state.add(make_summary(below(tag, "mean"), name, "duration", "Mean of the samples",
                         per_call(all.mean)));
  add_hidden("stdev/absolute", "Stdev", all.stdev);
  state.add(make_summary(below(tag, "stdev/relative"), "Noise", "percentage",
                         "Standard deviation over mean",
                         all.stdev == 0 ? 0 : all.stdev / all.mean));
  add_hidden("q1", "Q1", all.q1);
  add_hidden("median", "Median", all.median);
  add_hidden("q3", "Q3", all.q3);
  add_hidden("iqr/absolute", "IQR", all.q3 - all.q1);
  if (times.size() >= fewest_for_spread && all.median > 0) {
    state.add(hidden_summary(below(tag, "iqr/relative"), "Relative IQR", "percentage",
                             "Interquartile range over median", (all.q3 - all.q1) / all.median));
  }
}

void add_mean(trial& state, std::string_view tag, const std::vector<double>& times, int64_t calls) {
  const double count = static_cast<double>(times.size()) * static_cast<double>(calls);
  state.add(make_summary(below(tag, "mean"), "", "duration", "Mean of the samples",
                         std::accumulate(times.begin(), times.end(), 0.0) / count));
}

interval add_typical(measurement& subject, std::string_view tag, std::string_view column,
                     const std::vector<double>& times, int64_t calls) {
  const interval whole = typical_of(times);
  const auto count = static_cast<double>(calls);
  const interval one{whole.typical / count, whole.low / count, whole.high / count};
  add_interval(subject.state.outcome.summaries, tag, column, "duration",
               "Clipped mean; low and high give its 95% interval", one);
  return one;
}

void add_sampling_doubts(measurement& subject, std::string_view tag, const sample_set& samples) {
  if (subject.runs_once()) {
    return;
  }
  if (samples.end == sample_set::ending::timeout) {
    subject.state.warn("timeout", tag,
                       fmt::format("The measurement timed out after {:.3g} s and {} samples.",
                                   samples.walltime, samples.times.size()));
  } else if (samples.end == sample_set::ending::limit) {
    subject.state.warn(
        "sample_limit", tag,
        fmt::format("The measurement stopped at the limit of {} samples.", samples.times.size()));
  }
  if (subject.config().stopping_criterion == "precision") {
    add_convergence_doubt(subject, tag, samples);
  }
  add_shape_doubts(subject.state, tag, samples.times);
}

void add_headline(measurement& subject, std::string_view clock, const sample_set& samples) {
  trial& state = subject.state;
  state.outcome.samples.clear();
  for (const double time : samples.times) {
    state.outcome.samples.push_back(static_cast<float>(time / static_cast<double>(samples.calls)));
  }

  const bool has_parts = samples.phases.size() > 1;
  auto times = samples.phases.begin();
  for (const step& phase : subject.round.steps) {
    if (phase.name.empty()) {
      continue;
    }
    const std::string group = "nv/phase/" + phase.name;
    const std::string tag = fmt::format("{}/time/{}", group, clock);
    add_typical(subject, tag, has_parts ? phase.name : "", *times, samples.calls);
    add_mean(state, tag, *times, samples.calls);
    if (has_parts) {
      add_shape_doubts(state, tag, *times);
    }
    state.rate_sources.push_back({group, tag, phase.name + " ", has_parts, phase.size});
    ++times;
  }
}

}  // namespace nvbench::internal
