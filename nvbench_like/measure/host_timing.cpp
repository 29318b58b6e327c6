#include "nvbench_like/measure/passes.hpp"

#include <algorithm>

#include "nvbench_like/analyse/summaries.hpp"
#include "nvbench_like/measure/stop_rules.hpp"

namespace nvbench::internal {
namespace {

class host_probe final : public probe {
public:
  using probe::probe;

private:
  void open_region(bool /*is_fresh*/) override { m_opened = host_nanoseconds(); }

  void close_region(reading& round, double launcher_time) override {
    round.time += launcher_time >= 0 ? launcher_time : host_seconds_since(m_opened);
  }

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

void record_host(const host_probe& instrument, const sample_set& samples) {
  constexpr double shortest_single_call = 2e-6;
  const workload& work = instrument.work;
  const timing host = work.times.add(time_kind::host, samples.times, samples);
  if (!work.times.is_candidate) {
    summarise_host(work.exec.outcome.summaries, host, samples);
  }
  work.times.add_headline(time_kind::host, samples);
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
  auto probes = probes_for<host_probe>(exec);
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
  std::vector<sampler> samplers = sample(probes, criterion_rule{exec});
  record_each<host_probe>(samplers, record_host);
}

}  // namespace nvbench::internal
