#include <fmt/format.h>

#include <utility>

#include "nvbench_like/analyse/summaries.hpp"
#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/measure/device_instruments.hpp"
#include "nvbench_like/measure/escaped_work.hpp"
#include "nvbench_like/measure/passes.hpp"
#include "nvbench_like/measure/stop_rules.hpp"
#include "nvbench_like/measure/unheld_voids.hpp"
#include "nvbench_like/measure/whole_device_probes.hpp"
#include "nvbench_like/stats/estimate.hpp"
#include "nvbench_like/stats/series.hpp"

namespace nvbench::internal {
namespace {

/// Has an attached profiler record the timed regions, and not the flush or the untimed steps.
class profiled_probe final : public event_probe {
public:
  using event_probe::event_probe;

private:
  void open_region(bool is_fresh) override {
    settle(is_fresh);
    m_range.emplace();
    start_timing();
  }

  void close_region(reading& round, double launcher_time) override {
    event_probe::close_region(round, launcher_time);
    m_range.reset();
  }

  void abandon_region() noexcept override {
    event_probe::abandon_region();
    m_range.reset();
  }

  std::optional<profiler_scope> m_range;
};

void hint_if_short(const workload& work) {
  constexpr double short_kernel = 20e-6;
  if (work.round_seconds < short_kernel && work.exec.protocol.suggests_tracing &&
      !std::exchange(work.exec.instruments().has_hinted_cupti, true)) {
    work.times.warn("hint", time_kind::cold,
                    fmt::format("Below 20 µs, events add a visible share to the time. Try {}.",
                                work.exec.outcome.names.cupti_timer));
  }
}

void explain_whole_device(const workload& work, device_coverage coverage) {
  const char* way = coverage == device_coverage::span ? "by CUPTI's span" : "up to a wait for it";
  work.times.warn(
      "hint", time_kind::cold,
      work.escapes
          ? fmt::format("Work runs outside the timed stream, so the whole device was timed, {}. "
                        "For a batch time too, fork that stream from launch.get_stream(), and join "
                        "it back.",
                        way)
          : fmt::format("The whole device was timed, {}.", way));
}

void record_cold(const event_probe& instrument, const sample_set& samples,
                 device_coverage coverage) {
  workload& work = instrument.work;
  const exec_context& exec = work.exec;
  const std::size_t first = exec.outcome.times.size();
  timing& cold = work.times.add(time_kind::cold, samples.times, samples);
  cold.checks = work.checks;
  if (!cold.is_void()) {
    cold.cpu_mean = mean_of(samples.second_times);
  }
  work.cold = cold;
  work.is_void = cold.is_void();
  if (!work.times.is_candidate && (!work.is_void || exec.protocol.summarises_void_times)) {
    summarise_cold(exec.outcome.summaries, cold, samples, exec.instruments().full_speed());
  }
  work.times.add_headline(time_kind::cold, samples);
  for (std::size_t i = first; i < exec.outcome.times.size(); ++i) {
    exec.outcome.times[i].whole_device = coverage;
  }
  work.cold->whole_device = coverage;
  if (exec.protocol.runs_once || work.is_void) {
    return;
  }
  if (coverage == device_coverage::none) {
    hint_if_short(work);
  } else {
    explain_whole_device(work, coverage);
  }
  instrument.report_throttling(time_kind::cold);
  record_conditions(work, time_kind::cold);
  work.times.check_samples(time_kind::cold, samples, exec.protocol.precision);
}

void record_all_cold(std::vector<sampler>& samplers, device_coverage coverage) {
  remove_dropouts(samplers);
  record_each<event_probe>(samplers, [&](const event_probe& instrument, const sample_set& samples) {
    record_cold(instrument, samples, coverage);
  });
}

/// Learns what the samples by events show of each workload, and returns whether work may escape.
bool examine(std::vector<sampler>& by_events) {
  bool is_suspected = false;
  for (sampler& each : by_events) {
    auto& instrument = static_cast<event_probe&>(each.instrument());
    workload& work = instrument.work;
    work.round_seconds = typical_of(each.samples.times).typical;
    if (work.exec.protocol.runs_once) {
      continue;
    }
    mark_void_if_empty(each.samples, work.exec.instruments().empty_time());
    mark_void_if_only_host_work(work, each.samples);
    if (work.exec.is_held && work.exec.protocol.times_launch_cost) {
      work.launch_costs = each.samples.launch_costs;
    }
    if (instrument.watch) {
      work.attempt([&] { is_suspected = may_escape(instrument, each.samples) || is_suspected; });
    }
  }
  return is_suspected;
}

/// Lets the samples of the whole device confirm or refute each suspicion. Returns whether they
/// should take the place of those by events. They do so for all workloads or none.
bool confirm_escapes(const std::vector<sampler>& whole) {
  bool is_needed = false;
  for (const sampler& each : whole) {
    auto& instrument = static_cast<event_probe&>(each.instrument());
    workload& work = instrument.work;
    work.attempt([&] { instrument.look_until_decided(); });
    work.escapes = work.escapes || instrument.watch->is_sure_of_work();
    work.checks.false_alarm = work.checks.false_alarm && !work.escapes;
    is_needed = is_needed || work.escapes || work.exec.protocol.times_whole_device;
  }
  return is_needed;
}

/// These two return whether they recorded the cold times.
bool time_device_by_span(exec_context& exec) {
  tracer recorder;
  auto probes = probes_for<device_span_probe>(exec, recorder);
  std::vector<sampler> whole = sample(probes, criterion_rule{exec});
  for (const trace_probe& each : probes) {
    each.check_clock();
  }
  for (const trace_probe& each : probes) {
    each.work.escapes = each.work.escapes && each.has_seen_other_stream;
  }
  if (!confirm_escapes(whole)) {
    return false;
  }
  for (sampler& each : whole) {
    mark_void_without_records(each.samples);
    static_cast<trace_probe&>(each.instrument()).report_records(time_kind::cold);
  }
  record_all_cold(whole, device_coverage::span);
  return true;
}

bool time_device_by_wait(exec_context& exec, const std::vector<sampler>& by_events) {
  auto probes = probes_for<device_wait_probe>(exec);
  std::vector<sampler> whole = sample(probes, criterion_rule{exec});
  if (!confirm_escapes(whole)) {
    return false;
  }
  for (sampler& each : whole) {
    const workload& work = each.instrument().work;
    for (const sampler& earlier : by_events) {
      // A wait takes time even for an idle device, so only the events can show an empty stream.
      if (&earlier.instrument().work == &work && !work.escapes) {
        mark_void_as_in(each.samples, earlier.samples);
      }
    }
  }
  record_all_cold(whole, device_coverage::wait);
  return true;
}

bool time_whole_device(exec_context& exec, const std::vector<sampler>& by_events) {
  try {
    return time_device_by_span(exec);
  } catch (const unavailable_error&) {
    return time_device_by_wait(exec, by_events);
  } catch (const tracing_failed&) {
    return time_device_by_wait(exec, by_events);
  }
}

template <typename Probe>
void time_cold_with(exec_context& exec) {
  auto probes = probes_for<Probe>(exec);
  if (exec.protocol.checks_other_streams) {
    for (event_probe& each : probes) {
      each.watch.emplace();
    }
  }
  std::vector<sampler> by_events = sample(probes, criterion_rule{exec});
  const bool measures_again = examine(by_events) || exec.protocol.times_whole_device;
  const bool was_held = exec.is_held;
  const std::size_t warnings = exec.outcome.warnings.size();
  if (measures_again && time_whole_device(exec, by_events)) {
    return;
  }
  // A false alarm must leave no trace but its count, even if it had to give up the hold.
  exec.is_held = was_held;
  exec.outcome.warnings.resize(warnings);
  record_all_cold(by_events, device_coverage::none);
}

}  // namespace

void time_cold(exec_context& exec) {
  if (exec.protocol.is_profiled) {
    time_cold_with<profiled_probe>(exec);
  } else {
    time_cold_with<event_probe>(exec);
  }
}

}  // namespace nvbench::internal
