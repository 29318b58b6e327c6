#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nvbench_like/core/result.hpp"

namespace nvbench::internal {

/// A finished state, as its line in the journal has it. `assemble` makes a result of it.
struct journal_entry {
  std::size_t job = 0;
  std::optional<std::uint64_t> layout;
  /// Without summaries, and with default settings.
  result outcome;
  /// The `value` of each summary that has one.
  std::vector<named_values::value_type> values;
  /// The settings that differ from the plan's, and the criterion's name.
  named_values changed_settings;
};

std::string entry_line(std::size_t job, std::uint64_t layout, const result& outcome,
                       const settings& planned);
std::optional<journal_entry> parse_entry(std::string_view line);

/// Throws usage_error if the entry does not fit the layout.
result assemble(journal_entry entry, const std::vector<summary>& layout, const settings& planned);

}  // namespace nvbench::internal
