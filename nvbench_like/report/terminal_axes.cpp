#include "nvbench_like/report/terminal_axes.hpp"

#include <fmt/format.h>

namespace nvbench::internal {
namespace {

std::string axis_value_text(const axis_base& axis, std::size_t index) {
  return (axis.is_power_of_two() ? "2^" : "") + printable(axis.get_input_string(index));
}

bool is_numeric(const axis_base& axis) {
  return axis.get_type() == axis_type::float64 ||
         (axis.get_type() == axis_type::int64 && !axis.is_power_of_two());
}

}  // namespace

section_axes::section_axes(const run_plan& plan, const planned_benchmark& benchmark)
    : m_plan{plan},
      m_axes{benchmark.spec.axes},
      m_first_job{benchmark.first_job},
      m_has_devices{plan.jobs[benchmark.first_job].device !=
                    plan.jobs[benchmark.last_job - 1].device},
      m_varies(m_axes.get_axes().size()) {
  const auto first = value_indices(m_axes, plan.jobs[benchmark.first_job].point);
  for (std::size_t position = benchmark.first_job; position < benchmark.last_job; ++position) {
    const auto indices = value_indices(m_axes, plan.jobs[position].point);
    for (std::size_t i = 0; i < indices.size(); ++i) {
      m_varies[i] = m_varies[i] || indices[i] != first[i];
    }
  }
}

std::string section_axes::values(std::size_t job_position, bool varying) const {
  std::string text =
      varying && m_has_devices ? fmt::format("Device={}", m_plan.jobs[job_position].device) : "";
  const auto indices = value_indices(m_axes, m_plan.jobs[job_position].point);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (const axis_base& axis = m_axes.get_axes()[i]; m_varies[i] == varying) {
      text += fmt::format("{}{}={}", text.empty() ? "" : " ", printable(axis.get_name()),
                          axis_value_text(axis, indices[i]));
    }
  }
  return text;
}

std::vector<grid_column> section_axes::columns() const {
  std::vector<grid_column> keys(m_has_devices ? 1 : 0, {"Device", grid_column::role::key});
  for (std::size_t i = 0; i < m_varies.size(); ++i) {
    if (const axis_base& axis = m_axes.get_axes()[i]; m_varies[i]) {
      keys.push_back({printable(axis.get_name()), grid_column::role::key, !is_numeric(axis)});
    }
  }
  return keys;
}

grid_row section_axes::cells(std::size_t job_position) const {
  grid_row keys(m_has_devices ? 1 : 0, {fmt::to_string(m_plan.jobs[job_position].device)});
  const auto indices = value_indices(m_axes, m_plan.jobs[job_position].point);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (const axis_base& axis = m_axes.get_axes()[i]; m_varies[i]) {
      std::string text = axis_value_text(axis, indices[i]);
      keys.push_back(is_numeric(axis) ? split_number(text) : grid_cell{std::move(text)});
    }
  }
  return keys;
}

}  // namespace nvbench::internal
