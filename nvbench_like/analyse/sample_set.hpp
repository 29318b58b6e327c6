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
    bool is_void = false;  ///< It launched nothing.
  };

  std::vector<double> times;
  /// By a second clock: CPU time beside events, busy time beside the span.
  std::vector<double> second_times;
  std::vector<double> sm_clocks;  ///< Hertz, or 0 where it is unknown.
  std::vector<phase> phases;      ///< One for each timed step. A lone one may have no name.
  double launcher_time = 0;       ///< The sum of the host's time inside the launchers.
  /// The host's time inside the timed regions. It is 0 unless the stream was held.
  std::vector<double> launch_costs;
  int64_t calls = 1;
  double walltime = 0;
  double descheduled = 0;       ///< How much of that the host thread waited for a processor.
  std::vector<double> waits{};  ///< The same for each round. Only a comparison has these.
  ending end = ending::criterion;
  bool is_void = false;  ///< No phase launched anything.
};

/// Whether no wait of the host thread can be in the times, because the stream was held.
bool was_held(const sample_set& samples);

/// `times`, which are those of `samples` or of one of their phases, less the `waits` in each. No
/// time falls below the usual one by this, since a wait may lie in the untimed part of its round.
std::vector<double> without_waits(std::vector<double> times, const sample_set& samples);

/// Marks as void each phase whose typical time by events is that of an empty stream, unless
/// work recurs in some of its calls.
void mark_void_if_empty(sample_set& samples, double empty_time);

/// Marks as void each phase that CUPTI never gave a span for.
void mark_void_without_records(sample_set& samples);

void mark_all_void(sample_set& samples);

/// Marks as void what is so in `other`, which has samples of the same steps.
void mark_void_as_in(sample_set& samples, const sample_set& other);

}  // namespace nvbench::internal
