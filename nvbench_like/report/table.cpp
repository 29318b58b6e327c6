#include "nvbench_like/report/table.hpp"

#include <algorithm>
#include <cmath>

#include "nvbench_like/analyse/summaries.hpp"
#include "nvbench_like/analyse/tags.hpp"

namespace nvbench::internal {
namespace {

quantity quantity_in(const summary& item) {
  const auto* hint = std::get_if<std::string>(find_value(item, "hint"));
  return hint != nullptr ? quantity_of(*hint) : quantity::other;
}

std::optional<double> number_under(const std::string& tag, const summary_list& summaries) {
  const summary* item = find_summary(summaries, tag);
  const auto* value = item != nullptr ? find_value(*item, "value") : nullptr;
  return value != nullptr ? number_in(*value) : std::nullopt;
}

/// Absent for a summary with no value. One that is an estimate has its bounds in the next two.
std::optional<table_cell> cell_of(summary_list::const_iterator item, const state_result& outcome) {
  const auto* value = find_value(*item, "value");
  if (value == nullptr) {
    return std::nullopt;
  }
  table_cell cell{*value, quantity_in(*item), std::nullopt};
  const std::string& tag = item->get_tag();
  const auto typical = number_in(*value);
  // The bounds of a lone sample are only the timer's step, which would pass for precision.
  const bool is_lone = !outcome.times.empty() && outcome.times.front().count == 1;
  if (typical && !is_lone && has_suffix(tag, "/typical") && outcome.summaries.end() - item > 2) {
    const summary_list next(item + 1, item + 3);
    const auto low = number_under(tag + "/low", next);
    const auto high = number_under(tag + "/high", next);
    cell.bounds = low && high ? std::optional{interval{*typical, *low, *high}} : std::nullopt;
  }
  return cell;
}

/// Calls `visit(summary, how often its tag came before, cell)` for each summary that is shown.
template <typename Visit>
void for_each_cell(const state_result& outcome, const Visit& visit) {
  std::unordered_map<std::string_view, std::size_t> seen;
  for (auto item = outcome.summaries.begin(); item != outcome.summaries.end(); ++item) {
    if (!item->has_value("hide")) {
      visit(*item, seen[item->get_tag()]++, cell_of(item, outcome));
    }
  }
}

}  // namespace

void result_table::add_column(const summary& item, std::size_t job_position) {
  auto& slots = m_slots_of_tag[item.get_tag()];
  const auto* name = find_value(item, "name");
  table_column& column = m_columns.emplace_back();
  column.tag = item.get_tag();
  column.header = name != nullptr ? exact_text(*name) : column.tag;
  column.kind = quantity_in(item);
  column.unit = item.has_value("unit") ? exact_text(item.get_value("unit")) : "";
  if (item.has_value("value")) {
    column.first_value = item.get_value("value");
  }
  column.slot = m_columns.size() - 1;
  column.first_job = job_position;
  column.repeat = slots.size();
  column.is_extra = !slots.empty() || is_addition(column.tag);
  slots.push_back(column.slot);
}

void result_table::add(std::size_t job_position, const state_result& outcome) {
  m_rows.push_back(job_position);
  for_each_cell(outcome, [&](const summary& item, std::size_t repeat, const auto& cell) {
    if (repeat == m_slots_of_tag[item.get_tag()].size()) {
      add_column(item, job_position);
    }
    table_column& column = m_columns[m_slots_of_tag[item.get_tag()][repeat]];
    const double number = cell ? number_in(cell->value).value_or(0) : 0;
    column.rows_with_first_value += cell && cell->value == column.first_value ? 1 : 0;
    column.has_interval = column.has_interval || (cell && cell->bounds);
    if (std::isnormal(number) && cell->kind == column.kind) {
      column.smallest = std::min(column.smallest, std::abs(number));
      column.largest = std::max(column.largest, std::abs(number));
    }
  });
}

std::vector<table_column> result_table::columns() const {
  std::vector<table_column> ordered;
  for (const bool extra : {false, true}) {
    std::copy_if(m_columns.begin(), m_columns.end(), std::back_inserter(ordered),
                 [extra](const table_column& column) { return column.is_extra == extra; });
  }
  return ordered;
}

void result_table::for_each_row(const std::function<void(const table_row&)>& visit) const {
  for (const std::size_t position : m_rows) {
    table_row row{position, m_run.result_of(position), {}};
    row.cells.resize(m_columns.size());
    for_each_cell(row.outcome, [&](const summary& item, std::size_t repeat, auto cell) {
      row.cells[m_slots_of_tag.at(item.get_tag()).at(repeat)] = std::move(cell);
    });
    visit(row);
  }
}

std::optional<double> relative_spread(const table_cell& cell) {
  if (!cell.bounds || cell.bounds->high <= cell.bounds->low) {
    return std::nullopt;
  }
  return (cell.bounds->high - cell.bounds->low) / (2 * std::abs(cell.bounds->typical));
}

bool is_hint(const warning& item) { return item.kind == "hint"; }

std::string warning_kinds(const state_result& outcome) {
  std::vector<std::string_view> seen;
  std::string kinds;
  for (const warning& item : outcome.warnings) {
    if (!is_hint(item) && std::find(seen.begin(), seen.end(), item.kind) == seen.end()) {
      kinds += seen.empty() ? "" : " ";
      kinds += seen.emplace_back(item.kind);
    }
  }
  return kinds;
}

}  // namespace nvbench::internal
