#pragma once

#include <vector>

#include "nvbench_like/core/state_result.hpp"
#include "nvbench_like/report/terminal_table.hpp"

namespace nvbench::internal {

/// Where the time of a section's traced states went. It keeps the longest kernels of the first
/// states, and leaves out a lone copy or memset, of which the main table says enough.
class kernel_breakdown {
public:
  void add(std::size_t job_position, const state_result& outcome);
  void print(const screen& view, const section_axes& axes) const;

private:
  struct line {
    std::size_t job_position;
    kernel_row kernel;
    double share;  ///< Of the time of all that state's kernels.
  };

  std::vector<line> m_lines;
  std::size_t m_states = 0;
  std::size_t m_omitted = 0;
};

}  // namespace nvbench::internal
