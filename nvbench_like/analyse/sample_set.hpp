#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace nvbench::internal {

/// The rounds that were kept, in time order. Each time is in seconds, and covers `calls` calls.
struct sample_set {
  enum class ending { criterion, noise, timeout, limit };

  struct phase {
    std::string name;
    std::vector<double> times;
  };

  std::vector<double> times;
  /// By a second clock: CPU time beside events, busy time beside the span.
  std::vector<double> second_times;
  std::vector<double> sm_clocks;  ///< Hertz, or 0 where it is unknown.
  std::vector<phase> phases;      ///< One for each timed step. A lone one may have no name.
  double launcher_time = 0;       ///< The sum of the host's time inside the launchers.
  int64_t calls = 1;
  double walltime = 0;
  double descheduled = 0;  ///< How much of that the host thread waited for a processor.
  ending end = ending::criterion;
};

}  // namespace nvbench::internal
