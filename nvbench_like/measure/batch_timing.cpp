#include "nvbench_like/measure/batch_timing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "nvbench_like/core/metrics.hpp"
#include "nvbench_like/measure/conditions.hpp"
#include "nvbench_like/measure/event_probe.hpp"
#include "nvbench_like/measure/gpu_station.hpp"
#include "nvbench_like/measure/rates.hpp"
#include "nvbench_like/measure/time_summaries.hpp"
#include "nvbench_like/stats/precision_criterion.hpp"

namespace nvbench::internal {
namespace {

/// A sample is many launches, all queued behind one hold.
class batch_probe final : public event_probe {
public:
  using event_probe::event_probe;

private:
  void open_region(bool /*is_fresh*/) override { event_probe::open_region(false); }

  verdict give_way() override {
    if (calls() == 1) {
      return event_probe::give_way();
    }
    set_calls(std::max<int64_t>(calls() / 4, 1));
    return verdict::restart;
  }
};

/// NVBench's batch: the hold opens after two launches, and the host races the GPU for the rest.
class racing_probe final : public event_probe {
public:
  using event_probe::event_probe;

  reading play_batch(int64_t launches) {
    constexpr int64_t held_launches = 2;
    reading batch;
    open_region(false);
    try {
      batch.launcher_time = subject().repeat(std::min(launches, held_launches));
    } catch (...) {
      abandon_region();
      throw;
    }
    abandon_region();
    batch.launcher_time += subject().repeat(std::max<int64_t>(launches - held_launches, 0));
    close_region(batch, batch.launcher_time);
    finish_step(true);
    return batch;
  }
};

struct batch_totals {
  int64_t launches = 0;
  double time = 0;
  double launcher_time = 0;
  double walltime = 0;
  /// How long the GPU went on after the host had queued a batch. Absent if the hold made it wait.
  std::optional<double> backlog;
};

void add_batch_mean(trial& state, const batch_totals& totals) {
  constexpr double launch_bound_share = 0.9;
  // A host that only waited for room in a full queue leaves more work than this behind.
  constexpr double full_queue = 500e-6;
  add_sample_count(state, "nv/batch", totals.launches);
  state.add(make_summary("nv/batch/time/gpu/mean", "Batch GPU", "duration",
                         "Mean of launches that ran back to back",
                         totals.time / static_cast<double>(totals.launches)));
  add_walltime(state, "nv/batch", totals.walltime);
  if (totals.backlog && *totals.backlog < full_queue &&
      totals.launcher_time >= launch_bound_share * totals.time) {
    state.warn("launch_bound", times::batch,
               "The batch is launch-bound: it shows how fast the host launches, not how long the "
               "kernel takes.");
  }
}

int64_t batch_size(const measurement& subject, double cold_time) {
  constexpr double wanted_work = 1e-3;
  // A stream queues about a thousand launches, and each costs the host a few microseconds.
  constexpr double longest_enqueue = 2e-3;
  constexpr double most_calls = 256;
  const double size = std::min(
      {std::ceil(wanted_work / cold_time), longest_enqueue / subject.launcher_seconds, most_calls});
  return size >= 1 ? static_cast<int64_t>(size) : 1;
}

void time_held_batches(measurement& subject, double cold_time) {
  criterion_params parameters = precision_parameters(subject);
  parameters.set_float64(
      "max-time", std::min(parameters.get_float64("max-time"), subject.config().batch_target_time));
  precision_criterion criterion;
  criterion.initialize(parameters);
  batch_probe instrument{subject};
  instrument.set_calls(batch_size(subject, cold_time));
  const sample_set samples = take_samples(instrument, criterion);

  const auto batches = static_cast<int64_t>(samples.times.size());
  batch_totals totals{batches * samples.calls,
                      std::accumulate(samples.times.begin(), samples.times.end(), 0.0),
                      samples.launcher_time, samples.walltime, std::nullopt};
  if (!subject.is_held) {
    totals.backlog = (totals.time - totals.launcher_time) / static_cast<double>(batches);
  }
  add_batch_mean(subject.state, totals);
  add_typical(subject, times::batch, "Batch Typical", samples.times, samples.calls);
  subject.state.rate_sources.push_back(
      {"nv/batch", std::string{times::batch}, "Batch ", false, {}});
  derive_rates(subject.state);
  instrument.report_throttling(times::batch);
  add_sampling_doubts(subject, times::batch, samples);
}

void time_racing_batches(measurement& subject) {
  constexpr double shortest_launch = 1e-6;
  const settings& config = subject.config();
  const auto cold_samples = static_cast<int64_t>(subject.state.outcome.samples.size());
  const int64_t began = host_nanoseconds();
  racing_probe instrument{subject};
  batch_totals totals;
  double launch_time = instrument.play_batch(1).time;
  do {
    launch_time = std::max(launch_time, shortest_launch);
    const double wanted = std::max((config.batch_target_time - totals.time) / (0.95 * launch_time),
                                   static_cast<double>(std::min<int64_t>(4, config.min_samples)));
    const double fitting = (config.timeout - totals.walltime) / launch_time;
    const auto launches = static_cast<int64_t>(std::max(std::min(wanted, fitting), 1.0));
    const reading batch = instrument.play_batch(launches);
    totals.launches += launches;
    totals.time += batch.time;
    totals.launcher_time += batch.launcher_time;
    totals.backlog = std::max(totals.backlog.value_or(0), batch.time - batch.launcher_time);
    totals.walltime = host_seconds_since(began);
    launch_time = totals.time / static_cast<double>(totals.launches);
  } while ((totals.time < config.batch_target_time ||
            totals.launches < std::max(config.min_samples, cold_samples)) &&
           totals.walltime < config.timeout && !subject.state.is_skipped());
  verify_output(subject);
  add_batch_mean(subject.state, totals);
}

}  // namespace

void time_batches(measurement& subject, double cold_time) {
  const settings& config = subject.config();
  if ((subject.flags & no_batch_flag) != 0 || config.skip_batched || subject.runs_once()) {
    return;
  }
  if (!subject.is_repeatable()) {
    subject.state.warn("hint", times::batch,
                       "There is no batch time: it needs one timed step, with no prepare step and "
                       "no timer.");
    return;
  }
  // A launcher that could not be held is one that should have had exec_tag::sync, and was told so.
  if (!subject.is_held && !config.disable_blocking_kernel) {
    return;
  }
  if (follows_nvbench(config)) {
    time_racing_batches(subject);
  } else {
    time_held_batches(subject, cold_time);
  }
  record_conditions(subject, times::batch);
}

}  // namespace nvbench::internal
