#pragma once

#include <functional>
#include <map>
#include <tuple>

#include "nvbench_like/core/job.hpp"
#include "nvbench_like/core/state_result.hpp"

namespace nvbench::internal {

/// Sets the states of a benchmark with `set_baseline` against that value. A baseline may run after
/// them, so this happens when the reports are written.
class speedups {
public:
  speedups(const run_plan& plan, std::function<state_result(std::size_t)> result_of);

  /// Adds the speed-up, if both this state and its baseline have the same kind of headline time.
  /// Its interval allows for what the machine did between the two.
  void add_to(std::size_t position, state_result& outcome) const;

private:
  using key = std::tuple<uint32_t, int32_t, uint64_t>;
  static key key_of(const job& task) { return {task.benchmark, task.device, task.group}; }

  const run_plan& m_plan;
  std::function<state_result(std::size_t)> m_result_of;
  std::map<key, std::size_t> m_baselines;
};

}  // namespace nvbench::internal
