#pragma once

#include "nvbench_like/app/outputs.hpp"
#include "nvbench_like/isolate/signals.hpp"
#include "nvbench_like/run/job_loop.hpp"

namespace nvbench::internal {

/// One run of a plan, from its journal to its reports. Call the steps in order.
class planned_run {
public:
  /// Throws usage_error, before anything is measured, for an output that cannot be written or a
  /// journal that cannot be resumed. The arguments must outlive it.
  planned_run(const request& wanted, run_info info, const run_plan& plan, shared_page& page);

  void print_preamble();
  /// `benchmarks` has one for each of the plan's.
  void run(const std::vector<std::unique_ptr<benchmark_base>>& benchmarks);
  void print_epilogue();
  /// Prints the tables, writes the reports, says what went wrong, and returns the exit code.
  int report();

private:
  state_result result_of(std::size_t position);
  /// With speed-ups, and with what `main` has changed through `get_states()`.
  run_record record();

  const request& m_wanted;
  run_info m_info;
  const run_plan& m_plan;
  shared_page& m_page;
  outputs m_outputs;
  journal_choice m_choice;
  journal m_results;
  std::vector<std::shared_ptr<finished_states>> m_states;  ///< By benchmark, once they have run.
  std::shared_ptr<const std::function<run_record()>> m_record =
      std::make_shared<std::function<run_record()>>([this] { return record(); });
  stop_signals m_signals{m_page.watch.stop_signal};
};

}  // namespace nvbench::internal
