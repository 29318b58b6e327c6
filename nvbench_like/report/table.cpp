#include "nvbench_like/report/table.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "nvbench_like/report/text.hpp"

namespace nvbench::internal {
namespace {

// A row is spooled as its position, status, reason and note, then each cell after its slot, then
// `end_of_row`. Only this process reads it, so numbers are stored as they lie in memory.
constexpr std::uint32_t end_of_row = std::numeric_limits<std::uint32_t>::max();

template <typename T>
void pack(std::string& record, T value) {
  static_assert(std::is_trivially_copyable_v<T>);
  record.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void pack_text(std::string& record, std::string_view text) {
  pack(record, text.size());
  record += text;
}

template <typename T>
T unpack(std::string_view& record) {
  T value;
  std::memcpy(&value, record.data(), sizeof value);
  record.remove_prefix(sizeof value);
  return value;
}

std::string_view unpack_text(std::string_view& record) {
  const auto size = unpack<std::size_t>(record);
  const std::string_view text = record.substr(0, size);
  record.remove_prefix(size);
  return text;
}

void pack_cell(std::string& record, const table_cell& cell) {
  pack(record, cell.kind);
  if (const auto* integer = std::get_if<int64_t>(&cell.value)) {
    pack(record, 'i');
    pack(record, *integer);
  } else if (const auto* real = std::get_if<float64_t>(&cell.value)) {
    pack(record, 'f');
    pack(record, *real);
  } else {
    pack(record, 's');
    pack_text(record, std::get<std::string>(cell.value));
  }
  pack(record, cell.bounds.has_value());
  if (cell.bounds) {
    pack(record, *cell.bounds);
  }
}

void unpack_cell(std::string_view& record, table_cell& cell) {
  cell.kind = unpack<quantity>(record);
  const char type = unpack<char>(record);
  if (type == 'i') {
    cell.value = unpack<int64_t>(record);
  } else if (type == 'f') {
    cell.value = unpack<float64_t>(record);
  } else {
    cell.value = std::string{unpack_text(record)};
  }
  if (unpack<bool>(record)) {
    cell.bounds = unpack<interval>(record);
  }
}

quantity quantity_in(const summary& item) {
  const auto* hint = std::get_if<std::string>(find_value(item, "hint"));
  return hint != nullptr ? quantity_of(*hint) : quantity::other;
}

/// A user's tag may end in "/typical" and have no interval, so both ends must be there.
std::optional<interval> interval_beside(const std::string& tag, double typical,
                                        const std::vector<summary>& summaries) {
  if (!has_suffix(tag, "/typical")) {
    return std::nullopt;
  }
  const auto low = find_number(summaries, tag + "/low");
  const auto high = find_number(summaries, tag + "/high");
  return low && high ? std::optional{interval{typical, *low, *high}} : std::nullopt;
}

}  // namespace

table_column& result_table::column_for(const summary& item, std::size_t job_position) {
  auto& slots = m_slots_of_tag[item.get_tag()];
  // A row fills the slots of a tag in order, so the taken ones come first.
  const auto free = std::partition_point(slots.begin(), slots.end(), [this](std::size_t slot) {
    return m_last_row_in_slot[slot] == m_rows;
  });
  if (free != slots.end()) {
    m_last_row_in_slot[*free] = m_rows;
    return m_columns[*free];
  }
  const auto* name = find_value(item, "name");
  table_column column;
  column.tag = item.get_tag();
  column.header = name != nullptr ? exact_text(*name) : column.tag;
  column.kind = quantity_in(item);
  column.slot = m_columns.size();
  column.first_job = job_position;
  column.is_extra = !slots.empty() || is_addition(column.tag);
  slots.push_back(column.slot);
  m_last_row_in_slot.push_back(m_rows);
  return m_columns.emplace_back(std::move(column));
}

void result_table::add(std::size_t job_position, const result& outcome, std::string_view note) {
  ++m_rows;
  m_has_notes = m_has_notes || !note.empty();
  std::string record;
  pack(record, job_position);
  pack(record, outcome.status);
  pack_text(record, outcome.reason);
  pack_text(record, note);
  for (const summary& item : outcome.summaries) {
    if (item.has_value("hide")) {
      continue;
    }
    table_column& column = column_for(item, job_position);
    const auto* value = find_value(item, "value");
    if (value == nullptr) {
      continue;
    }
    table_cell cell{*value, quantity_in(item), std::nullopt};
    if (const auto number = number_in(*value)) {
      // The bounds of a lone sample are only the timer's step, which would pass for precision.
      if (!runs_once(outcome.settings)) {
        cell.bounds = interval_beside(column.tag, *number, outcome.summaries);
      }
      column.has_interval = column.has_interval || cell.bounds.has_value();
      if (std::isnormal(*number) && cell.kind == column.kind) {
        column.smallest = std::min(column.smallest, std::abs(*number));
        column.largest = std::max(column.largest, std::abs(*number));
      }
    }
    pack(record, static_cast<std::uint32_t>(column.slot));
    pack_cell(record, cell);
  }
  pack(record, end_of_row);
  m_records.append(record);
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
  table_row row;
  m_records.replay([&](std::string_view records) {
    while (!records.empty()) {
      row.job_position = unpack<std::size_t>(records);
      row.status = unpack<state_status>(records);
      row.reason = unpack_text(records);
      row.note = unpack_text(records);
      row.cells.clear();
      row.cells.resize(m_columns.size());
      for (auto slot = unpack<std::uint32_t>(records); slot != end_of_row;
           slot = unpack<std::uint32_t>(records)) {
        unpack_cell(records, row.cells[slot].emplace());
      }
      visit(row);
    }
  });
}

std::optional<double> relative_spread(const table_cell& cell) {
  if (!cell.bounds || cell.bounds->high <= cell.bounds->low) {
    return std::nullopt;
  }
  return (cell.bounds->high - cell.bounds->low) / (2 * std::abs(cell.bounds->typical));
}

bool is_hint(const warning& item) { return item.kind == "hint"; }

std::string warning_kinds(const result& outcome) {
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
