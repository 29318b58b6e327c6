#pragma once

#include <string>
#include <vector>

#include "nvbench_like/report/terminal_table.hpp"

namespace nvbench::internal {

/// A sentence for each candidate of the comparisons in a section's first states.
class speedup_sentences {
public:
  void add(std::size_t job_position, const state_result& outcome);
  void print(const screen& view, const section_axes& axes) const;

private:
  std::vector<std::pair<std::size_t, std::string>> m_sentences;
};

}  // namespace nvbench::internal
