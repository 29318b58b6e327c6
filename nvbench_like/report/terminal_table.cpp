#include "nvbench_like/report/terminal_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include "nvbench_like/analyse/summaries.hpp"
#include "nvbench_like/analyse/tags.hpp"

namespace nvbench::internal {
namespace {

std::string axis_value_text(const axis_base& axis, std::size_t index) {
  return (axis.is_power_of_two() ? "2^" : "") + printable(axis.get_input_string(index));
}

bool is_numeric(const axis_base& axis) {
  return axis.get_type() == axis_type::float64 ||
         (axis.get_type() == axis_type::int64 && !axis.is_power_of_two());
}

/// Whether the table has the typical time that says better what this column would.
bool is_superseded(const table_column& column, const std::vector<table_column>& columns) {
  const std::string typical = superseding_tag(column.tag);
  return !typical.empty() &&
         std::any_of(columns.begin(), columns.end(),
                     [&typical](const table_column& other) { return other.tag == typical; });
}

std::vector<table_column> terminal_columns(const result_table& table) {
  const auto all = table.columns();
  std::vector<table_column> shown;
  for (int group = 0; group <= static_cast<int>(column_group::samples); ++group) {
    std::copy_if(all.begin(), all.end(), std::back_inserter(shown), [&](const auto& column) {
      return static_cast<int>(group_of(column.tag)) == group && !is_superseded(column, all);
    });
  }
  return shown;
}

std::string spread_text(double share) {
  const double percent = 100 * share;
  if (percent < 0.01) {
    return "±0.01%";
  }
  return fmt::format("±{:.{}f}%", percent, percent < 0.095 ? 2 : percent < 9.95 ? 1 : 0);
}

grid_cell number_cell(const table_cell& cell, double number, display_unit unit) {
  if (cell.kind == quantity::sample_size) {
    return split_number(exact_text(cell.value));
  }
  if (cell.kind == quantity::percentage) {
    return split_number(fmt::format("{:.2f}", number / unit.size), unit.symbol);
  }
  if (std::holds_alternative<int64_t>(cell.value) && unit.size == 1) {
    return split_number(exact_text(cell.value), unit.symbol);
  }
  grid_cell shown = significant_cell(number, unit);
  // Padding parts a prefix such as "G" from most numbers, so it is parted from all.
  shown.unit.insert(0, cell.kind == quantity::item_rate && unit.size > 1 ? " " : "");
  return shown;
}

grid_cell terminal_cell(const table_cell& cell, const table_column& column) {
  const auto number = number_in(cell.value);
  if (!number || cell.kind != column.kind) {
    return {printable(readable_text(cell.kind, cell.value))};
  }
  grid_cell shown =
      number_cell(cell, *number, column_unit(column.kind, column.smallest, column.largest));
  if (const auto spread = relative_spread(cell)) {
    shown.aside = spread_text(*spread);
  }
  return shown;
}

}  // namespace

section_axes::section_axes(const run_plan& plan, const section& part)
    : m_plan{plan},
      m_axes{plan.spec_of(plan.jobs[part.first_job]).axes},
      m_first_job{part.first_job},
      m_varies(m_axes.get_axes().size()) {
  const auto first = value_indices(m_axes, plan.jobs[part.first_job].point);
  for (std::size_t position = part.first_job; position < part.last_job; ++position) {
    const auto indices = value_indices(m_axes, plan.jobs[position].point);
    for (std::size_t i = 0; i < indices.size(); ++i) {
      m_varies[i] = m_varies[i] || indices[i] != first[i];
    }
  }
}

std::string section_axes::fixed_values() const { return values(m_first_job, false); }

std::string section_axes::varying_values(std::size_t job_position) const {
  return values(job_position, true);
}

std::string section_axes::values(std::size_t job_position, bool varying) const {
  std::string text;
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
  std::vector<grid_column> keys;
  for (std::size_t i = 0; i < m_varies.size(); ++i) {
    if (const axis_base& axis = m_axes.get_axes()[i]; m_varies[i]) {
      keys.push_back({printable(axis.get_name()), grid_column::role::key, !is_numeric(axis)});
    }
  }
  return keys;
}

grid_row section_axes::cells(std::size_t job_position) const {
  grid_row keys;
  const auto indices = value_indices(m_axes, m_plan.jobs[job_position].point);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (const axis_base& axis = m_axes.get_axes()[i]; m_varies[i]) {
      std::string text = axis_value_text(axis, indices[i]);
      keys.push_back(is_numeric(axis) ? split_number(text) : grid_cell{std::move(text)});
    }
  }
  return keys;
}

void print_terminal_table(const screen& view, const section_axes& axes, const result_table& table,
                          const std::function<std::string(const state_result&)>& mark_of) {
  const auto shown = terminal_columns(table);
  auto columns = axes.columns();
  for (const auto& column : shown) {
    columns.push_back({printable(column.header)});
  }
  if (table.empty() || columns.empty()) {
    return;
  }
  columns.push_back({"", grid_column::role::mark, true});
  print_grid(view, columns, [&](const auto& take) {
    table.for_each_row([&](const table_row& row) {
      grid_row cells = axes.cells(row.job_position);
      for (const auto& column : shown) {
        const auto& cell = row.cells[column.slot];
        cells.push_back(cell ? terminal_cell(*cell, column) : grid_cell{});
      }
      cells.push_back({mark_of(row.outcome)});
      take(cells);
    });
  });
}

}  // namespace nvbench::internal
