#pragma once

#include <optional>
#include <string>

#include "nvbench_like/core/settings.hpp"

namespace nvbench::internal {

/// An estimate and its 95% interval.
struct interval {
  double typical = 0;
  double low = 0;
  double high = 0;
};

enum class time_kind { cold, batch, span, busy, host, sustained };

/// Which of a state's times this is.
struct time_key {
  time_kind kind = time_kind::cold;
  int exec = 0;             ///< Counts the state's calls of `exec`.
  std::string candidate{};  ///< The implementation's name, where an `exec` has several.
  std::string phase{};
};

/// How a time was measured, after any fallback, in the words of the flags. A host time has only a
/// criterion.
struct timing_setup {
  std::string timer;
  std::string cache;
  bool graph = false;
  std::string criterion;
};

/// What `values` ask for.
timing_setup setup_of(const settings& values, bool is_on_gpu);

/// One measured time, in seconds a call.
struct timing {
  time_key key;
  std::string metric;  ///< Names it in warnings, histories and noise profiles.
  double mean = 0;
  int64_t count = 0;                  ///< Of samples, or of launches for a batch or sustained time.
  std::optional<interval> typical{};  ///< These three need samples.
  std::optional<double> min{};
  std::optional<double> noise{};
  std::optional<double> cpu_mean{};  ///< What the host's clock read around a cold time.
  double walltime = 0;               ///< Spent on measuring it.
  timing_setup used{};
  std::optional<interval> speedup{};  ///< A candidate's: the baseline's time over this one.
};

}  // namespace nvbench::internal
