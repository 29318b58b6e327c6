#include <fmt/format.h>

#include <algorithm>

#include "nvbench_like/report/markdown.hpp"
#include "nvbench_like/report/section.hpp"
#include "nvbench_like/report/table.hpp"
#include "nvbench_like/report/text.hpp"

namespace nvbench::internal {
namespace {

constexpr std::string_view no_rows = "\nNo data -- check log.\n";

using markdown_cells = std::vector<std::string>;

markdown_cells markdown_headers(const axes_metadata& axes, const std::vector<table_column>& columns,
                                bool has_notes) {
  markdown_cells headers;
  for (const auto& axis : axes.get_axes()) {
    headers.push_back(markdown_text(axis.get_name()));
  }
  for (const auto& column : columns) {
    headers.push_back(markdown_text(column.header));
    if (column.is_extra && column.has_interval) {
      headers.emplace_back("±");
    }
  }
  if (has_notes) {
    headers.emplace_back("Warnings");
  }
  return headers;
}

std::string markdown_value(const table_cell& cell) {
  const auto* text = std::get_if<std::string>(&cell.value);
  return text != nullptr ? markdown_text(*text) : readable_text(cell.kind, cell.value);
}

/// Without the note.
markdown_cells markdown_row(const axes_metadata& axes, const job& task,
                            const std::vector<table_column>& columns, const table_row& row) {
  markdown_cells cells;
  const auto indices = value_indices(axes, task.point);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const axis_base& axis = axes.get_axes()[i];
    cells.push_back(axis.is_power_of_two() ? axis.get_description(indices[i])
                                           : markdown_text(axis.get_input_string(indices[i])));
  }
  for (const auto& column : columns) {
    const auto& cell = row.cells[column.slot];
    cells.push_back(cell ? markdown_value(*cell) : "");
    if (column.is_extra && column.has_interval) {
      const auto spread = cell ? relative_spread(*cell) : std::nullopt;
      cells.push_back(spread ? readable_text(quantity::percentage, *spread) : "");
    }
  }
  return cells;
}

std::string markdown_line(const markdown_cells& cells, const std::vector<std::size_t>& widths,
                          bool centred) {
  std::string line = "|";
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::size_t padding = widths[i] - display_width(cells[i]);
    const std::size_t before = centred ? padding / 2 : padding;
    line.append(1 + before, ' ').append(cells[i]).append(1 + padding - before, ' ') += '|';
  }
  return line + '\n';
}

void write_markdown_table(std::ostream& out, const run_plan& plan, const axes_metadata& axes,
                          const result_table& table, bool has_notes) {
  const auto columns = table.columns();
  const auto headers = markdown_headers(axes, columns, has_notes);
  if (table.empty() || headers.empty()) {
    put(out, no_rows);
    return;
  }
  const auto cells_of = [&](const table_row& row) {
    auto cells = markdown_row(axes, plan.jobs[row.job_position], columns, row);
    if (has_notes) {
      cells.push_back(markdown_text(warning_kinds(row.outcome)));
    }
    return cells;
  };
  std::vector<std::size_t> widths(headers.size());
  const auto widen = [&widths](const markdown_cells& cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      widths[i] = std::max(widths[i], display_width(cells[i]));
    }
  };
  widen(headers);
  table.for_each_row([&](const table_row& row) { widen(cells_of(row)); });

  std::string rule = "|";
  for (const std::size_t width : widths) {
    rule.append(width + 2, '-') += '|';
  }
  put(out, fmt::format("\n{}{}\n", markdown_line(headers, widths, true), rule));
  table.for_each_row(
      [&](const table_row& row) { put(out, markdown_line(cells_of(row), widths, false)); });
}

}  // namespace

void write_markdown_results(std::ostream& out, const run_record& run) {
  put(out, "# Benchmark Results\n");
  for (const planned_benchmark& benchmark : run.plan.benchmarks) {
    put(out, fmt::format("\n## {}\n", markdown_text(benchmark.spec.name)));
    if (benchmark.first_job == benchmark.last_job) {
      put(out, no_rows);
    }
    for (const section& part : sections_of(run.plan, benchmark)) {
      if (part.device != no_device) {
        put(out, fmt::format("\n### [{}] {}\n", part.device,
                             markdown_text(device_name(run.info, part.device))));
      }
      result_table table{run};
      bool has_notes = false;
      for (std::size_t i = part.first_job; i < part.last_job; ++i) {
        if (const state_result outcome = run.result_of(i); outcome.status == state_status::ok) {
          table.add(i, outcome);
          has_notes = has_notes || !warning_kinds(outcome).empty();
        }
      }
      write_markdown_table(out, run.plan, benchmark.spec.axes, table, has_notes);
    }
  }
}

}  // namespace nvbench::internal
