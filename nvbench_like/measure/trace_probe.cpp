#include "nvbench_like/measure/trace_probe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nvbench_like/gpu/discovery.hpp"
#include "nvbench_like/measure/device_instruments.hpp"

namespace nvbench::internal {
namespace {

/// Drops the library's kernels, and the flush and prepare steps before the region's first clock
/// reading. Fetching their records separately would double a sample's cost. Returns that reading,
/// unless it was lost.
std::optional<activity> keep_timed_work(std::vector<activity>& work) {
  const auto opening = std::find_if(
      work.begin(), work.end(), [](const activity& item) { return is_clock_reading(item.name); });
  if (opening == work.end()) {
    return std::nullopt;
  }
  const activity reading = *opening;
  const auto is_untimed = [&](const activity& item) {
    return item.end_ns <= reading.start_ns || is_own_kernel(item.name);
  };
  work.erase(std::remove_if(work.begin(), work.end(), is_untimed), work.end());
  return reading;
}

/// The seconds by which the user's work ended after the timed stream's closing clock reading began.
double overrun_of(const std::vector<activity>& work) {
  std::uint64_t closing = 0;
  std::uint64_t end = 0;
  for (const activity& item : work) {
    closing = is_clock_reading(item.name) ? item.start_ns : closing;
    end = is_own_kernel(item.name) ? end : std::max(end, item.end_ns);
  }
  return closing > 0 && end > closing ? static_cast<double>(end - closing) / 1e9 : 0;
}

}  // namespace

trace_probe::trace_probe(workload& timed, tracer& lent) : event_probe{timed}, m_tracer{lent} {
  watch.emplace(true);
  watch->false_find_share = 0.01;  // Records do not depend on how busy the host is.
}

round_outcome trace_probe::judge(const reading& round) {
  m_last = std::exchange(m_current, {});
  if (m_last.is_complete) {
    m_rejected_in_a_row = 0;
    return event_probe::judge(round);
  }
  end_round();
  ++m_rejected;
  if (++m_rejected_in_a_row == 10) {
    throw tracing_failed{
        "CUPTI dropped records or left them empty in sample after sample. "
        "Try fewer launches in a sample"};
  }
  return round_outcome::discard;
}

void trace_probe::keep_round() {
  kernels.add_sample(last_round().time, m_last.activities, m_last.allocations);
  event_times.push_back(m_last.event_time);
}

void trace_probe::forget_rounds() {
  kernels = {};
  event_times.clear();
}

void trace_probe::check_clock() const {
  if (m_clock.is_off()) {
    throw tracing_failed{
        "CUPTI's timestamps are not in nanoseconds, as after torch.profiler has used it. Time in a "
        "process that has not run another profiler."};
  }
}

void trace_probe::report_records(time_kind kind) const {
  if (m_rejected > 0) {
    work.times.warn("records_dropped", kind,
                    fmt::format("{} samples were rejected, because CUPTI dropped records or left "
                                "them empty.",
                                m_rejected));
  }
}

void trace_probe::add_region(reading& round, const traced_region& region) const {
  round.time += region.time.span;
  round.second_time += region.time.busy;
}

void trace_probe::open_region(bool is_fresh) {
  settle(is_fresh);
  synchronize_device();
  start_timing();
  m_opened_ns = tracer::now_ns();
}

void trace_probe::close_region(reading& round, double /*launcher_time*/) {
  constexpr double least_overrun = 2e-6;  // Twice the step of the coarsest GPU timer.
  traced_region region;
  reading by_events;
  by_events.sm_clock = round.sm_clock;
  region.by_events = stop_timing(by_events);
  round.sm_clock = by_events.sm_clock;
  synchronize_all_devices();
  region.by_host = host_seconds_in_region();

  trace records = m_tracer.take();
  auto& timed = records.activities;
  m_clock.add_region(timed, work.exec.instruments().clock.nanoseconds());
  region.overrun = overrun_of(timed);
  const std::optional<activity> opening = keep_timed_work(timed);
  m_current.is_complete = opening && records.is_complete && m_current.is_complete;
  for (const activity& item : timed) {
    if (opening && (item.device != opening->device || item.stream != opening->stream)) {
      has_seen_other_stream = true;
    }
  }
  region.time = time_of(timed);
  add_region(round, region);
  watch->add_look({records.is_complete ? region.overrun : 0, least_overrun}, region.by_events);

  for (const std::uint64_t moment : records.allocations_ns) {
    m_current.allocations += moment >= m_opened_ns ? 1 : 0;
  }
  m_current.event_time += region.by_events;
  m_current.activities.insert(m_current.activities.end(), timed.begin(), timed.end());
}

}  // namespace nvbench::internal
