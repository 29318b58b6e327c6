#pragma once

#include <string>
#include <vector>

#include "nvbench_like/report/grid.hpp"
#include "nvbench_like/report/section.hpp"
#include "nvbench_like/report/table.hpp"

namespace nvbench::internal {

/// The axes of a section, parted into those that tell its states apart and those that never change.
class section_axes {
public:
  section_axes(const run_plan& plan, const section& part);

  /// Such as "T=I32 N=2^20", and printable: the axes that never change, or those that do.
  [[nodiscard]] std::string fixed_values() const;
  [[nodiscard]] std::string varying_values(std::size_t job_position) const;

  /// For the axes that change.
  [[nodiscard]] std::vector<grid_column> columns() const;
  [[nodiscard]] grid_row cells(std::size_t job_position) const;

private:
  [[nodiscard]] std::string values(std::size_t job_position, bool varying) const;

  const run_plan& m_plan;
  const axes_metadata& m_axes;
  std::size_t m_first_job;
  std::vector<bool> m_varies;
};

/// Typical times come first, and stand in for NVBench's means and noise.
void print_terminal_table(const screen& view, const section_axes& axes, const result_table& table,
                          const std::function<std::string(const state_result&)>& mark_of);

}  // namespace nvbench::internal
