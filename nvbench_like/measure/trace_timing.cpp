#include "nvbench_like/measure/trace_timing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/core/metrics.hpp"
#include "nvbench_like/gpu/kernels.hpp"
#include "nvbench_like/measure/conditions.hpp"
#include "nvbench_like/measure/event_probe.hpp"
#include "nvbench_like/measure/gpu_station.hpp"
#include "nvbench_like/measure/kernel_table.hpp"
#include "nvbench_like/measure/rates.hpp"
#include "nvbench_like/measure/time_summaries.hpp"
#include "nvbench_like/stats/estimate.hpp"

namespace nvbench::internal {
namespace {

/// Drops the library's kernels, and the flush and prepare steps before the region's first clock
/// reading: taking those records apart would double a sample's cost. False if that reading is lost.
bool keep_timed_work(std::vector<activity>& work) {
  const auto opening = std::find_if(
      work.begin(), work.end(), [](const activity& item) { return is_clock_reading(item.name); });
  if (opening == work.end()) {
    return false;
  }
  const auto is_untimed = [opened = opening->start_ns](const activity& item) {
    return item.end_ns <= opened || is_own_kernel(item.name);
  };
  work.erase(std::remove_if(work.begin(), work.end(), is_untimed), work.end());
  return true;
}

/// Takes a cold sample as events do, and reads its time from the records. The events stay, to show
/// what tracing costs.
class trace_probe final : public event_probe {
public:
  using event_probe::event_probe;

  verdict judge(const reading& round) override {
    const verdict decision =
        std::exchange(m_is_complete, true) ? event_probe::judge(round) : reject();
    if (decision == verdict::keep) {
      m_rejected_in_a_row = 0;
      kernels.add_sample(m_activities);
      event_times.push_back(m_event_time);
    } else if (decision == verdict::restart) {
      kernels = {};
      event_times.clear();
    }
    m_activities.clear();
    m_event_time = 0;
    return decision;
  }

  kernel_table kernels;
  std::vector<double> event_times;
  int64_t rejected = 0;

private:
  void open_region(bool is_fresh) override {
    settle(is_fresh);
    synchronize_device();
    start_timing();
  }

  void close_region(reading& round, double launcher_time) override {
    reading by_events;
    by_events.sm_clock = round.sm_clock;
    event_probe::close_region(by_events, launcher_time);
    synchronize_device();
    trace records = m_tracer.take();
    auto& work = records.activities;
    m_is_complete = keep_timed_work(work) && records.is_complete && m_is_complete;

    const traced_time time = time_of(work);
    round.time += time.span;
    round.second_time += time.busy;
    round.sm_clock = by_events.sm_clock;
    m_event_time += by_events.time;
    m_activities.insert(m_activities.end(), work.begin(), work.end());
  }

  verdict reject() {
    constexpr int most_in_a_row = 10;
    ++rejected;
    if (++m_rejected_in_a_row == most_in_a_row) {
      throw unavailable_error{
          "CUPTI dropped records or left them empty in sample after sample. "
          "Try fewer launches in a sample"};
    }
    return verdict::discard;
  }

  tracer m_tracer;
  std::vector<activity> m_activities;
  double m_event_time = 0;
  bool m_is_complete = true;
  int m_rejected_in_a_row = 0;
};

/// The cold time if there is one, or else that of a few rounds.
double untraced_time(measurement& subject) {
  constexpr std::size_t most_rounds = 40;
  constexpr double longest = 0.02;
  if (const auto cold = find_interval(subject.state.outcome.summaries, times::cold)) {
    return cold->typical;
  }
  event_probe instrument{subject};
  std::vector<double> times;
  const int64_t began = host_nanoseconds();
  while (times.empty() || (times.size() < most_rounds && host_seconds_since(began) < longest)) {
    const reading& round = instrument.play_round();
    if (instrument.judge(round) == probe::verdict::keep) {
      times.push_back(round.time);
    }
  }
  return typical_of(times).typical;
}

void add_trace_doubts(trial& state, const trace_probe& instrument) {
  if (state.outcome.kernels.empty()) {
    state.warn("nothing_launched", times::span, "The launcher launches nothing on any stream.");
  }
  if (instrument.rejected > 0) {
    state.warn("records_dropped", times::span,
               fmt::format("{} samples were rejected, because CUPTI dropped records or left them "
                           "empty.",
                           instrument.rejected));
  }
  instrument.report_throttling(times::span);
}

}  // namespace

void time_traced(measurement& subject) {
  constexpr std::string_view group = "nv/trace";
  trial& state = subject.state;
  const bool is_headline = subject.config().timer == "cupti";
  const double untraced = untraced_time(subject);
  trace_probe instrument{subject};
  const sample_set samples = take_samples(instrument, state_criterion(subject));

  add_sample_count(state, group, static_cast<int64_t>(samples.times.size()));
  add_typical(subject, times::span, "Span", samples.times, 1);
  add_typical(subject, times::busy, "Busy", samples.second_times, 1);
  add_mean(state, times::span, samples.times, 1);
  add_mean(state, times::busy, samples.second_times, 1);
  state.add(hidden_summary("nv/trace/overhead", "Tracing Cost", "duration",
                           "A traced sample's time less an untraced one's, both by events",
                           typical_of(instrument.event_times).typical - untraced));
  add_walltime(state, group, samples.walltime);
  state.outcome.kernels = instrument.kernels.rows();
  state.rate_sources.push_back({std::string{group}, std::string{times::span}, "Span ", false, {}});
  if (is_headline) {
    add_headline(subject, "span", samples);
  }
  derive_rates(state);

  add_trace_doubts(state, instrument);
  record_conditions(subject, times::span);
  add_sampling_doubts(subject, times::span, samples);
}

}  // namespace nvbench::internal
