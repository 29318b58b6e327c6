#include "nvbench_like/measure/event_probe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

#include "nvbench_like/gpu/discovery.hpp"
#include "nvbench_like/measure/device_instruments.hpp"

namespace nvbench::internal {
namespace {

double lower_known_clock(double a, double b) { return a > 0 && b > 0 ? std::min(a, b) : a + b; }

}  // namespace

void event_probe::open_region(bool is_fresh) {
  settle(is_fresh);
  if (m_holds_all_streams) {
    synchronize_all_devices();  // Untimed work that is still running would pass for escaped work.
  }
  start_timing();
}

void event_probe::start_timing() {
  device_instruments& instruments = work.exec.instruments();
  m_is_held = work.exec.is_held && (!m_holds_all_streams || instruments.gate.is_possible(stream()));
  m_opened = host_nanoseconds();
  if (!work.exec.protocol.runs_once) {
    instruments.clock.start(stream());
  }
  if (m_is_held) {
    instruments.hold.close(stream(), work.hold_timeout, work.exec.config().blocking_kernel_timeout);
  }
  if (m_is_held && m_holds_all_streams) {
    instruments.gate.close_behind(stream());
  }
  instruments.start.record(stream());
}

double event_probe::stop_timing(reading& round) {
  device_instruments& instruments = work.exec.instruments();
  instruments.stop.record(stream());
  if (!work.exec.protocol.runs_once) {
    instruments.clock.stop(stream());
  }
  instruments.hold.open();
  synchronize_stream(stream());

  round.second_time += host_seconds_in_region();
  const double time = instruments.stop.seconds_since(instruments.start);
  round.time += time;
  if (!work.exec.protocol.runs_once) {
    round.sm_clock = lower_known_clock(round.sm_clock, instruments.clock.hertz());
  }
  m_was_forced = m_was_forced || (m_is_held && instruments.hold.was_forced());
  return time;
}

void event_probe::close_region(reading& round, double /*launcher_time*/) {
  const double time = stop_timing(round);
  // The look cannot wait for the round's end: any untimed step waits for the device first.
  if (watch && watch->is_due()) {
    // The longer the host has waited, the colder its caches are, which slows the look.
    const double margin = std::max(3e-6, 0.01 * time);
    watch->add_look(work.exec.instruments().look_for_work(stream(), margin), time);
  }
}

void event_probe::abandon_region() noexcept { work.exec.instruments().hold.open(); }

bool event_probe::end_round() {
  if (watch) {
    watch->end_round();
  }
  if (work.exec.protocol.checks_other_streams && work.exec.workloads.size() > 1) {
    synchronize_all_devices();  // What one implementation leaves running would slow the next.
  }
  return std::exchange(m_was_forced, false);
}

void event_probe::look_until_decided() {
  constexpr double longest = 2;
  constexpr int fewest_rounds = 6;  // Fewer can make no watch sure.
  const int64_t began = host_nanoseconds();
  const double longest_for_rare_work = std::max(longest, work.exec.config().timeout);
  while (
      watch->is_undecided() &&
      (watch->rounds_looked_at() < fewest_rounds ||
       host_seconds_since(began) < (watch->has_long_finds() ? longest_for_rare_work : longest))) {
    judge(play_round());
  }
}

round_outcome event_probe::judge(const reading& round) {
  if (end_round()) {
    return give_way();
  }
  m_has_held = true;
  return judge_clock(round.sm_clock);
}

round_outcome event_probe::give_way() {
  // One forced hold after some that worked may be due to a stalled machine, or a kernel's first
  // load.
  if (++m_forced_rounds == 1 && m_has_held) {
    return round_outcome::discard;
  }
  work.exec.is_held = false;
  work.exec.outcome.warn(
      "unheld", "",
      fmt::format("The launcher waits for the GPU or fills the launch queue, so it was timed "
                  "without holding the stream, host gaps included. Add {}.",
                  work.exec.outcome.names.sync));
  return round_outcome::restart;
}

bool event_probe::is_chosen(double sm_clock) {
  device_instruments& instruments = work.exec.instruments();
  const double threshold = work.exec.config().throttle_threshold;
  if (instruments.chosen_clock > 0 && sm_clock >= threshold * instruments.chosen_clock) {
    return true;
  }
  if (m_throttled_kept > 0) {
    return false;  // It is known to be throttled, and asking NVML would slow each sample.
  }
  const gpu_conditions now = instruments.monitor().conditions();
  const bool is_unhindered = now.knows_reasons && now.throttle_reasons.empty();
  const double clock = is_unhindered ? now.sm_clock.value_or(0) : 0;
  const bool is_steady =
      std::abs(std::exchange(m_unhindered_clock, clock) - clock) < 0.01 * clock &&
      m_drops_in_a_row > 0;
  if (!is_steady || sm_clock < threshold * clock) {
    return false;
  }
  instruments.chosen_clock = clock;
  m_throttled_dropped -= m_drops_in_a_row;
  return true;
}

round_outcome event_probe::judge_clock(double sm_clock) {
  constexpr double longest_pause = 0.5;
  constexpr double recovered = 0.9;
  const settings& config = work.exec.config();
  const double full_speed = work.exec.instruments().full_speed();
  ++m_rounds;
  // The device idles inside a launcher that synchronises, so its mean clock says little.
  if (work.exec.protocol.may_sync || sm_clock == 0 ||
      sm_clock >= config.throttle_threshold * full_speed || is_chosen(sm_clock)) {
    m_drops_in_a_row = 0;
    if (sm_clock >= recovered * full_speed) {
      work.exec.instruments().lasting_low_clock = 0;
      work.exec.instruments().chosen_clock = 0;
    }
    return round_outcome::keep;
  }
  m_lowest_clock = lower_known_clock(m_lowest_clock, sm_clock / full_speed);

  // If pausing does not help, a flagged time is worth more than none.
  const double budget = work.exec.protocol.longest_throttle_wait;
  double& lasting_clock = work.exec.instruments().lasting_low_clock;
  if (m_paused >= budget && m_drops_in_a_row > 0) {
    lasting_clock = sm_clock;
  }
  if (m_paused >= budget || (lasting_clock > 0 && sm_clock > 0.95 * lasting_clock)) {
    ++m_throttled_kept;
    return round_outcome::keep;
  }
  ++m_throttled_dropped;
  m_pause = ++m_drops_in_a_row < 4 ? config.throttle_recovery_delay
                                   : m_pause + std::min(1.5 * m_pause, longest_pause);
  const double pause = std::min(m_pause, budget - m_paused);
  std::this_thread::sleep_for(std::chrono::duration<double>{pause});
  m_paused += host_seconds_since(m_opened);
  return round_outcome::discard;
}

void event_probe::report_throttling(time_kind kind) const {
  if (m_throttled_kept + m_throttled_dropped == 0) {
    return;
  }
  const advice_names& names = work.exec.outcome.names;
  work.times.warn(
      "throttled", kind,
      fmt::format("The GPU was throttled in {} of {} samples, down to {:.0f}% of its clock; {}. "
                  "Try {}, or a lower {}.",
                  m_throttled_kept + m_throttled_dropped, m_rounds, 100 * m_lowest_clock,
                  m_throttled_kept == 0 ? "they were discarded"
                                        : fmt::format("{} are in the time", m_throttled_kept),
                  names.lock_clocks, names.throttle_threshold));
}

}  // namespace nvbench::internal
