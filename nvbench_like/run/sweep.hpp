#pragma once

#include <memory>
#include <string>
#include <vector>

#include "nvbench_like/bench/benchmark_base.hpp"
#include "nvbench_like/report/console.hpp"
#include "nvbench_like/run/journal.hpp"
#include "nvbench_like/run/worker_link.hpp"

namespace nvbench::internal {

struct sweep {
  const run_plan& plan;
  /// One for each of the plan's.
  const std::vector<std::unique_ptr<benchmark_base>>& benchmarks;
  journal& results;
  worker_link& link;
  console* display;  ///< Null when quiet.
  bool keeps_all_samples;
  bool allows_no_gpu;
  bool has_other_reports;  ///< Than the display. If not, the run ends with standard output.
};

/// The result of a state that left none of its own.
result unmeasured(const run_plan& plan, std::size_t position, state_status status,
                  std::string reason);

/// Runs and records each state that the journal lacks, until all are there or the run is told to
/// stop. After a fault that only a new process mends, a worker restarts; without isolation, or
/// with results that are only in memory, the remaining states are left out.
void run_sweep(const sweep& work);

}  // namespace nvbench::internal
