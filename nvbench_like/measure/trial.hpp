#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "nvbench_like/core/result.hpp"
#include "nvbench_like/core/state_watch.hpp"
#include "nvbench_like/measure/script.hpp"

namespace nvbench::internal {

class gpu_station;

struct counter {
  std::string name;
  std::string unit;
  double amount = 0;
};

/// A measured time that rates are derived from.
struct rate_source {
  std::string group;     ///< The rates' tags start with it.
  std::string time_tag;  ///< Without `/typical` or `/mean`.
  std::string heading;   ///< Starts their column names: "", "Batch " or a phase's name and a space.
  bool is_part = false;  ///< One phase of several, which has only a share of the state's work.
  std::optional<work_size> size;
};

/// One state while it runs: what its benchmark declared, and what was measured so far.
struct trial {
  state_watch& watch;
  gpu_station* station;  ///< Null for a host benchmark.
  cudaError_t (*take_launch_error)();
  std::optional<device_info> device{};  ///< The station's.
  result outcome{};

  work_size size{};
  std::vector<counter> counters{};
  std::vector<rate_source> rate_sources{};
  bool has_new_counts = false;  ///< Since rates were last derived.
  std::function<std::size_t()> pool_peak{};
  std::optional<cuda_stream> stream{};
  std::size_t rotation = 1;  ///< After this many rounds every rotating buffer is back at its first.
  std::set<std::string> default_strings{};  ///< What `get_string_or_default` has referred to.

  int64_t rounds = 0;
  bool was_measured = false;

  [[nodiscard]] bool is_skipped() const { return outcome.status == state_status::skipped; }
  void skip(std::string reason);
  /// A repeated warning is kept once.
  void warn(std::string_view kind, std::string_view metric, std::string message);
  void add(summary item) { outcome.summaries.push_back(std::move(item)); }
  cuda_stream& timed_stream();
  /// Counts that many rounds, and returns the first. Throws run_interrupted if the run must stop.
  launch start_rounds(int64_t count);
};

/// Ends a measurement because its launcher skipped the state. `measure` catches it.
struct state_skipped {};

/// Ends a state because the run was told to stop. It is no std::exception, so that a benchmark's
/// handlers let it pass.
struct run_interrupted {};

}  // namespace nvbench::internal
