#pragma once

#include <limits>

#include "nvbench_like/measure/exec_tag.hpp"
#include "nvbench_like/measure/trial.hpp"

namespace nvbench::internal {

/// One call of `exec`, and what its warm-up learned.
struct measurement {
  trial& state;
  script round;
  unsigned flags;

  /// The least host time that a round's timed launchers took.
  double launcher_seconds = std::numeric_limits<double>::infinity();
  double patience = 0;   ///< The watchdog opens a hold after this long.
  bool is_held = false;  ///< Whether samples hold the stream.

  [[nodiscard]] settings& config() const { return state.outcome.settings; }
  [[nodiscard]] gpu_station& station() const { return *state.station; }
  [[nodiscard]] bool runs_once() const { return internal::runs_once(config()); }

  /// Whether a round is one launcher that the library may call many times in a row.
  [[nodiscard]] bool is_repeatable() const {
    return round.steps.size() == 1 && !round.steps[0].launcher.times_itself;
  }
  /// Calls such a launcher that often, outside any probe, and returns the host seconds that took.
  double repeat(int64_t calls) const {
    const launcher_ref& launcher = round.steps[0].launcher;
    return launcher.call(launcher.object, state.start_rounds(calls), calls, idle_timer());
  }
};

/// Measures `round` with the state's settings, and adds summaries and warnings to its result.
void measure(trial& state, const script& round, unsigned flags);

}  // namespace nvbench::internal
