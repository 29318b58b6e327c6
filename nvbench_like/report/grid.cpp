#include "nvbench_like/report/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace nvbench::internal {
namespace {

constexpr std::size_t grid_gap = 2;

/// The width of each part of a column's cells.
struct part_widths {
  std::size_t whole = 0;
  std::size_t fraction = 0;
  std::size_t unit = 0;
  std::size_t aside = 0;  ///< With its space.

  [[nodiscard]] std::size_t body() const { return whole + fraction + unit; }
  [[nodiscard]] std::size_t total() const { return body() + aside; }
};

std::vector<part_widths> measure_grid(const std::vector<grid_column>& columns,
                                      const grid_rows& rows) {
  std::vector<part_widths> widths(columns.size());
  rows([&widths](const grid_row& row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      part_widths& width = widths[i];
      width.whole = std::max(width.whole, display_width(row[i].whole));
      width.fraction = std::max(width.fraction, row[i].fraction.size());
      width.unit = std::max(width.unit, row[i].unit.size());
      width.aside =
          std::max(width.aside, row[i].aside.empty() ? 0 : 1 + display_width(row[i].aside));
    }
  });
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::size_t needed = display_width(columns[i].header);
    widths[i].whole += needed - std::min(needed, widths[i].total());
  }
  return widths;
}

/// The columns of each panel, by index. Every panel has a data column, even if it is too wide.
std::vector<std::vector<std::size_t>> split_into_panels(const std::vector<grid_column>& columns,
                                                        const std::vector<part_widths>& widths,
                                                        std::size_t screen_width) {
  std::vector<std::size_t> shared;
  std::size_t shared_width = 0;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].part != grid_column::role::data) {
      shared.push_back(i);
      shared_width += widths[i].total() > 0 ? grid_gap + widths[i].total() : 0;
    }
  }
  std::vector<std::vector<std::size_t>> panels{shared};
  std::size_t used = shared_width;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].part != grid_column::role::data) {
      continue;
    }
    const std::size_t needed = grid_gap + widths[i].total();
    if (used > shared_width && used + needed > screen_width) {
      panels.push_back(shared);
      used = shared_width;
    }
    auto& panel = panels.back();
    panel.insert(std::upper_bound(panel.begin(), panel.end(), i), i);
    used += needed;
  }
  return panels;
}

void append_header(std::string& line, const grid_column& column, const part_widths& width,
                   painter paint) {
  const std::size_t size = display_width(column.header);
  const std::size_t before = column.is_text ? 0 : width.body() - std::min(size, width.body());
  line.append(grid_gap + before, ' ').append(paint(text_style::bold, column.header));
  line.append(width.total() - before - size, ' ');
}

void append_cell(std::string& line, const grid_cell& cell, const grid_column& column,
                 const part_widths& width, painter paint) {
  const std::size_t padding = width.whole - display_width(cell.whole);
  line.append(grid_gap + (column.is_text ? 0 : padding), ' ');
  line +=
      column.part == grid_column::role::mark ? paint(text_style::yellow, cell.whole) : cell.whole;
  line.append(column.is_text ? padding : 0, ' ');
  line.append(cell.fraction).append(width.fraction - cell.fraction.size(), ' ');
  line.append(cell.unit).append(width.unit - cell.unit.size(), ' ');
  if (width.aside > 0) {
    line.append(1, ' ').append(paint(text_style::dim, cell.aside));
    line.append(width.aside - 1 - display_width(cell.aside), ' ');
  }
}

void end_grid_line(std::ostream& out, std::string& line) {
  line.erase(line.find_last_not_of(' ') + 1);
  put(out, line += '\n');
  line.clear();
}

}  // namespace

void print_grid(const screen& view, const std::vector<grid_column>& columns,
                const grid_rows& rows) {
  const auto widths = measure_grid(columns, rows);
  std::string line;
  std::string_view separator;
  for (const auto& panel : split_into_panels(columns, widths, view.width)) {
    put(view.out, separator);
    separator = "\n";
    for (const std::size_t i : panel) {
      append_header(line, columns[i], widths[i], view.paint);
    }
    end_grid_line(view.out, line);
    rows([&](const grid_row& row) {
      for (const std::size_t i : panel) {
        append_cell(line, row[i], columns[i], widths[i], view.paint);
      }
      end_grid_line(view.out, line);
    });
  }
}

grid_cell split_number(std::string_view digits, std::string_view unit) {
  const std::size_t point = std::min(digits.find_first_of(".e"), digits.size());
  return {std::string{digits.substr(0, point)}, std::string{digits.substr(point)},
          std::string{unit}};
}

grid_cell significant_cell(double value, display_unit unit) {
  const double scaled = value / unit.size;
  if (!std::isnormal(scaled)) {
    return split_number(fmt::format("{:.4g}", scaled), unit.symbol);
  }
  // The exponent is read after rounding, so that 9.9996 becomes 10.00.
  const std::string scientific = fmt::format("{:.3e}", scaled);
  const int exponent = std::stoi(scientific.substr(scientific.find('e') + 1));
  if (exponent < -6 || exponent > 11) {
    return split_number(scientific, unit.symbol);
  }
  return split_number(fmt::format("{:.{}f}", scaled, std::max(0, 3 - exponent)), unit.symbol);
}

display_unit column_unit(quantity kind, double smallest, double largest) {
  // The smallest value decides, unless the largest would then have over five whole digits.
  return unit_for(kind, std::max(std::min(smallest, largest), largest / 100));
}

}  // namespace nvbench::internal
