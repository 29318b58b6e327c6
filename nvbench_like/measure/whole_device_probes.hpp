#pragma once

#include <algorithm>

#include "nvbench_like/measure/device_instruments.hpp"
#include "nvbench_like/measure/trace_probe.hpp"

/// The two ways to take a cold sample that covers every stream of every GPU.
namespace nvbench::internal {

/// By CUPTI's span.
class device_span_probe final : public trace_probe {
public:
  device_span_probe(workload& timed, tracer& lent) : trace_probe{timed, lent} {
    m_holds_all_streams = true;
  }

private:
  void add_region(reading& round, const traced_region& region) const override {
    // Unheld, a time by events includes what the host does before and after its launches. Leaving
    // that out would make escaped work look faster than the same work on the timed stream.
    const bool counts_host = !is_held() && region.time.span > 0;
    round.time += std::max(region.time.span, counts_host ? region.by_events + region.overrun : 0);
    round.second_time += region.by_host;
  }
};

/// From the start event up to a wait for the GPUs. The time includes that wait's own cost.
class device_wait_probe final : public event_probe {
public:
  explicit device_wait_probe(workload& timed) : event_probe{timed} {
    m_holds_all_streams = true;
    watch.emplace(true);
  }

private:
  void close_region(reading& round, double /*launcher_time*/) override {
    device_instruments& instruments = work.exec.instruments();
    reading by_events;
    by_events.sm_clock = round.sm_clock;
    const double time = stop_timing(by_events);
    // Wider than the margin of the looks that raised the alarm, so that a bias in those is refuted.
    const double margin = std::max(8e-6, 0.02 * time);
    watch->add_look(instruments.look_for_work(stream(), margin), time);
    round.time += instruments.all_idle.seconds_since(instruments.start);
    round.second_time += host_seconds_in_region();
    round.sm_clock = by_events.sm_clock;
  }
};

}  // namespace nvbench::internal
