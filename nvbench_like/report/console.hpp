#pragma once

#include <iosfwd>
#include <memory>

#include "nvbench_like/core/run_record.hpp"

namespace nvbench::internal {

/// Shows a run while it happens, and its results after it. A position indexes `run_plan::jobs`.
///
/// A run may continue in a fresh process after a crash. So the first call may be for any position,
/// without `begin_run`, and `end_state` may come without `begin_state`.
class console {
public:
  virtual ~console() = default;

  virtual void begin_run() = 0;
  /// All that was said so far has been flushed when this returns.
  virtual void begin_state(std::size_t job_position) = 0;
  virtual void end_state(std::size_t job_position, const state_result& outcome) = 0;
  virtual void end_log() = 0;
  virtual void print_results(const run_record& run) = 0;
};

/// NVBench's layout, for pipes. A console refers to its arguments for as long as it lives.
std::unique_ptr<console> make_markdown_console(std::ostream& out, const run_info& info,
                                               const run_plan& plan, bool color);

/// A progress bar on `progress`, and compact tables on `out`, for a terminal `columns` wide.
std::unique_ptr<console> make_terminal_console(std::ostream& out, std::ostream& progress,
                                               const run_plan& plan, bool color, int columns);

}  // namespace nvbench::internal
