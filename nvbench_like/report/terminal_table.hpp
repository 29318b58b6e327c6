#pragma once

#include <string>
#include <vector>

#include "nvbench_like/report/table.hpp"
#include "nvbench_like/report/terminal_axes.hpp"

namespace nvbench::internal {

/// Such as "Size=4.000 MiB": what is the same in every row, and so has no column.
std::string constant_figures(const result_table& table);

/// Typical times come first, and stand in for NVBench's means and noise.
void print_terminal_table(const screen& view, const section_axes& axes, const result_table& table,
                          const std::function<std::string(const state_result&)>& mark_of);

}  // namespace nvbench::internal
