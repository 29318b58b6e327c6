#include "nvbench_like/measure/passes.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "nvbench_like/analyse/summaries.hpp"
#include "nvbench_like/gpu/driver.hpp"
#include "nvbench_like/measure/stop_rules.hpp"
#include "nvbench_like/measure/stream_watch.hpp"

namespace nvbench::internal {
namespace {

double time_wait_for_gpu() {
  const int64_t began = host_nanoseconds();
  wait_for_context_if_any();
  return host_seconds_since(began);
}

class host_probe final : public probe {
public:
  /// All probes of an `exec` share `waits_for_gpu`, so that they are timed alike.
  host_probe(workload& timed, bool& waits_for_gpu) : probe{timed}, m_waits_for_gpu{waits_for_gpu} {}

  round_outcome judge(const reading& /*round*/) override {
    if (!watch) {
      return round_outcome::keep;
    }
    watch->end_round();
    return watch->is_sure_of_work() && !std::exchange(m_waits_for_gpu, true)
               ? round_outcome::restart
               : round_outcome::keep;
  }

  [[nodiscard]] bool covers_gpu() const { return watch && m_waits_for_gpu; }

  /// If set, it is told of work on a GPU that outlasts a call.
  std::optional<stream_watch> watch;

private:
  void open_region(bool /*is_fresh*/) override { m_opened = host_nanoseconds(); }

  void close_region(reading& round, double launcher_time) override {
    constexpr double least_margin = 20e-6;
    const double time = launcher_time >= 0 ? launcher_time : host_seconds_since(m_opened);
    round.time += time;
    if (covers_gpu()) {
      round.time += time_wait_for_gpu();
    } else if (watch && watch->is_due()) {
      const double first = time_wait_for_gpu();
      watch->add_look({first - time_wait_for_gpu(), std::max(least_margin, 0.02 * time)}, time);
    }
  }

  void finish_step(bool was_timed) override {
    if (watch && !was_timed) {
      wait_for_context_if_any();
    }
  }

  bool& m_waits_for_gpu;
  int64_t m_opened = 0;
};

/// Repeats a short body within a sample until reading the clock is a small share of it.
void choose_calls(host_probe& instrument) {
  constexpr double shortest_sample = 20e-6;
  constexpr double slow_body = 0.01;
  constexpr int64_t most_calls = 1 << 20;
  // The quicker of two rounds, so that one interruption cannot end the search early.
  const auto sample_time = [&] {
    const double first = instrument.play_round().time;
    return first < shortest_sample ? first : std::min(first, instrument.play_round().time);
  };
  if (instrument.work.round_seconds > slow_body && instrument.play_round().time > slow_body) {
    return;
  }
  while (instrument.calls() < most_calls && sample_time() < shortest_sample) {
    instrument.set_calls(2 * instrument.calls());
  }
}

/// A launcher with a timer says itself what counts, and may keep the GPU blocked meanwhile.
bool should_watch_gpu(const workload& work) {
  const auto& steps = work.round.steps;
  return work.exec.protocol.checks_other_streams &&
         std::none_of(steps.begin(), steps.end(),
                      [](const step& each) { return each.launcher.times_itself; }) &&
         wait_for_context_if_any();
}

void record_host(const host_probe& instrument, const sample_set& samples) {
  constexpr double shortest_single_call = 2e-6;
  const workload& work = instrument.work;
  auto& times = work.exec.outcome.times;
  const std::size_t first = times.size();
  const timing host = work.times.add(time_kind::host, samples.times, samples);
  if (!work.times.is_candidate) {
    summarise_host(work.exec.outcome.summaries, host, samples);
  }
  work.times.add_headline(time_kind::host, samples);
  if (instrument.covers_gpu()) {
    for (std::size_t i = first; i < times.size(); ++i) {
      times[i].whole_device = device_coverage::wait;
    }
    work.times.warn("hint", time_kind::host,
                    "The time includes a wait for the work that a call leaves running on the GPU. "
                    "To time only the launch, use --other-streams ignore.");
  }
  if (work.exec.protocol.runs_once) {
    return;
  }
  work.times.check_samples(time_kind::host, samples, work.exec.protocol.precision);
  if (samples.calls == 1 && host.typical->typical < shortest_single_call) {
    work.times.warn("clock_overhead", time_kind::host,
                    "Each sample is one short call, so reading the clock is a visible part of it. "
                    "Do more work per call, or use one step and the precision criterion.");
  }
}

}  // namespace

void time_on_host(exec_context& exec) {
  bool waits_for_gpu = exec.protocol.times_whole_device;
  auto probes = probes_for<host_probe>(exec, waits_for_gpu);
  for (host_probe& each : probes) {
    each.work.attempt([&] {
      if (exec.protocol.warms_up) {
        warm_up(each);
      }
      // Other criteria, a user's above all, expect the time of one call. A check sees only the last
      // call.
      if (!exec.protocol.runs_once && each.work.is_repeatable() && exec.protocol.precision &&
          !each.work.has_spot_checks()) {
        choose_calls(each);
      }
    });
  }
  for (host_probe& each : probes) {  // Only now, since any warm-up may have started CUDA.
    if (should_watch_gpu(each.work)) {
      each.watch.emplace();
    }
  }
  std::vector<sampler> samplers = sample(probes, criterion_rule{exec});
  record_each<host_probe>(samplers, record_host);
}

}  // namespace nvbench::internal
