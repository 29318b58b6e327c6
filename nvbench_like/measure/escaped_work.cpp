#include "nvbench_like/measure/escaped_work.hpp"

#include <algorithm>
#include <random>

#include "nvbench_like/gpu/discovery.hpp"
#include "nvbench_like/stats/estimate.hpp"

namespace nvbench::internal {
namespace {

/// Holds every stream, and looks after each region.
class all_streams_probe final : public event_probe {
public:
  explicit all_streams_probe(workload& timed) : event_probe{timed} {
    m_holds_all_streams = true;
    watch.emplace(true);
  }

  using event_probe::is_held;

  round_outcome judge(const reading& /*round*/) override {
    if (!end_round()) {
      return round_outcome::keep;
    }
    // One forced hold may be due to a stalled machine. After two, more would only cost time.
    waits_for_other_stream = std::exchange(m_was_forced_before, true);
    m_holds_all_streams = !waits_for_other_stream;
    return round_outcome::discard;
  }

  /// The launcher gets through a hold of the timed stream, but not through one of all streams.
  bool waits_for_other_stream = false;

private:
  bool m_was_forced_before = false;
};

/// For each phase, tallies whether it takes longer with all streams held than with one.
class phase_scores {
public:
  explicit phase_scores(std::size_t phases) : m_scores(phases) {}

  void add(const std::vector<double>& all_held, const std::vector<double>& one_held) {
    constexpr int penalty = 3;  // With noise alone, a score reaches `sure` once in 2,000 checks.
    for (std::size_t i = 0; i < m_scores.size(); ++i) {
      const bool is_longer = all_held[i] > one_held[i] + std::max(5e-6, 0.02 * one_held[i]);
      if (m_scores[i] >= 0) {
        m_scores[i] += is_longer ? 1 : -penalty;
      }
    }
  }

  [[nodiscard]] bool is_sure() const { return best() >= sure; }
  [[nodiscard]] bool is_undecided() const { return best() >= 0 && !is_sure(); }

private:
  static constexpr int sure = 12;
  [[nodiscard]] int best() const { return *std::max_element(m_scores.begin(), m_scores.end()); }

  std::vector<int> m_scores;
};

/// Whether work on a joined stream had a head start in the samples, whose phases took `typical`.
bool has_head_start(all_streams_probe& all_held, const std::vector<double>& typical) {
  event_probe one_held{all_held.work};
  std::minstd_rand random;  // Orders each pair, so that a launcher's own period cannot favour one.
  phase_scores scores{typical.size()};
  for (bool is_first = true; scores.is_undecided(); is_first = false) {
    const bool is_one_held_first = !is_first && random() % 2 == 0;
    const auto play_one_held = [&] {
      one_held.judge(one_held.play_round());
      synchronize_all_devices();
    };
    if (is_one_held_first) {
      play_one_held();
    }
    while (all_held.judge(all_held.play_round()) != round_outcome::keep) {
      if (all_held.waits_for_other_stream) {
        return true;
      }
    }
    if (!all_held.is_held()) {
      return false;
    }
    if (!is_first && !is_one_held_first) {
      play_one_held();
    }
    scores.add(all_held.last_round().phases, is_first ? typical : one_held.last_round().phases);
  }
  return scores.is_sure();
}

}  // namespace

bool may_escape(event_probe& sampled, const sample_set& samples) {
  constexpr double longest_hold_overhead = 100e-6;
  workload& work = sampled.work;
  std::vector<double> typical;
  for (const sample_set::phase& each : samples.phases) {
    typical.push_back(typical_of(each.times).typical);
  }
  // A head start lasts no longer than the hold. Below 1% of the time, it is not worth a round.
  const double hold = work.launcher_seconds + longest_hold_overhead;
  const bool may_start_early =
      work.exec.is_held && hold > 0.01 * *std::min_element(typical.begin(), typical.end());

  if (sampled.watch->has_long_finds() && !sampled.watch->suspects_work()) {
    sampled.look_until_decided();
  }
  all_streams_probe all_held{work};
  work.escapes = may_start_early && has_head_start(all_held, typical);
  if (!work.escapes && !sampled.watch->suspects_work()) {
    if (!may_start_early && sampled.watch->found_last_time()) {  // The samples may be too few.
      all_held.judge(all_held.play_round());
    }
    all_held.look_until_decided();
  }
  const bool is_suspected = sampled.watch->suspects_work() || all_held.watch->is_sure_of_work();
  work.checks.looks = sampled.watch->looks() + all_held.watch->looks();
  work.checks.finds = sampled.watch->finds() + all_held.watch->finds();
  work.checks.false_alarm = work.escapes || is_suspected;  // Until it is measured again.
  return work.checks.false_alarm;
}

bool outlasts_timed_stream(workload& work) {
  all_streams_probe all_held{work};
  all_held.judge(all_held.play_round());
  all_held.look_until_decided();
  return all_held.watch->is_sure_of_work();
}

}  // namespace nvbench::internal
