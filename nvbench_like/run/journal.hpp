#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "nvbench_like/core/job.hpp"
#include "nvbench_like/run/journal_entry.hpp"
#include "nvbench_like/run/journal_lines.hpp"
#include "nvbench_like/run/line_file.hpp"

namespace nvbench::internal {

/// The finished states of a run. Each goes to the file as it ends, and only its place stays in
/// memory. Positions index `run_plan::jobs`.
class journal {
public:
  journal(std::unique_ptr<line_file> file, const run_plan& plan);

  /// Empties the file. Throws usage_error if it cannot be written.
  void start(const journal_header& header);
  /// Takes up what the file holds, but for damaged lines. Returns its header, or nothing if it has
  /// no whole line. Throws usage_error if it belongs to another run than `expected`.
  std::optional<journal_header> resume(const journal_header& expected);

  void record(std::size_t position, const result& outcome);
  [[nodiscard]] bool has(std::size_t position) const { return m_entries[position].length != 0; }
  [[nodiscard]] state_status status(std::size_t position) const { return m_statuses[position]; }
  /// The state must be there.
  [[nodiscard]] result read(std::size_t position);

  /// The states that are not there.
  [[nodiscard]] std::size_t count_missing() const;
  /// The lines that `resume` could not use.
  [[nodiscard]] std::size_t count_damaged() const { return m_damaged; }
  /// Why results are no longer reaching the disk, or empty.
  [[nodiscard]] const std::string& problem() const { return m_file->problem(); }

private:
  bool take_up(std::string_view line, line_file::place where);
  result rebuild(journal_entry entry);
  const std::vector<summary>& layout_named(std::uint64_t key);
  [[nodiscard]] const settings& planned_settings(std::size_t position) const;

  std::unique_ptr<line_file> m_file;
  const run_plan& m_plan;
  std::vector<line_file::place> m_entries;
  std::vector<state_status> m_statuses;
  std::size_t m_damaged = 0;

  std::unordered_map<std::uint64_t, line_file::place> m_layouts;
  std::unordered_map<std::uint64_t, std::vector<summary>> m_recent_layouts;
};

}  // namespace nvbench::internal
