#include "nvbench_like/measure/unheld_voids.hpp"

#include <algorithm>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/measure/device_instruments.hpp"
#include "nvbench_like/measure/escaped_work.hpp"
#include "nvbench_like/measure/trace_probe.hpp"

namespace nvbench::internal {
namespace {

/// For a launcher that lost its hold only because a rival waits. Holds the stream for it alone.
bool is_empty_when_held(workload& work, std::size_t rounds) {
  exec_context& exec = work.exec;
  const std::size_t warnings = exec.outcome.warnings.size();
  event_probe instrument{work};
  instrument.watch.emplace();
  sampler alone{instrument};
  bool is_empty = false;
  exec.is_held = true;
  work.attempt([&] {
    for (std::size_t i = 0; i < rounds && exec.is_held; ++i) {
      if (alone.play_round() == round_outcome::keep) {
        alone.keep_round();
      }
    }
    if (exec.is_held && !alone.samples.times.empty()) {
      mark_void_if_empty(alone.samples, exec.instruments().empty_time());
      is_empty = alone.samples.is_void && !may_escape(instrument, alone.samples);
    }
  });
  exec.is_held = false;
  exec.outcome.warnings.resize(warnings);
  return is_empty;
}

/// False also where CUPTI cannot tell.
bool leaves_no_record(workload& work, std::size_t rounds) try {
  tracer recorder;
  trace_probe instrument{work, recorder};
  for (std::size_t i = 0; i < rounds; ++i) {
    const reading& round = instrument.play_round();
    if (instrument.judge(round) != round_outcome::keep || round.time > 0) {
      return false;
    }
  }
  return true;
} catch (const unavailable_error&) {
  return false;
}

}  // namespace

void mark_void_if_only_host_work(workload& work, sample_set& unheld) {
  constexpr std::size_t most_rounds = 200;
  // A wait for an idle GPU takes less. Attaching CUPTI for every longer time would cost too much.
  constexpr double longest_traced = 25e-6;
  const exec_context& exec = work.exec;
  if (exec.is_held || unheld.is_void || exec.protocol.summarises_void_times) {
    return;
  }
  const std::size_t rounds = std::min(most_rounds, unheld.times.size());
  const bool has_rivals = exec.workloads.size() > 1;
  bool is_empty = has_rivals && exec.protocol.holds && stream_hold::is_possible() &&
                  is_empty_when_held(work, rounds);
  if (!is_empty && work.round_seconds < longest_traced) {
    work.attempt([&] { is_empty = leaves_no_record(work, rounds); });
  }
  if (is_empty) {
    mark_all_void(unheld);
  }
}

}  // namespace nvbench::internal
