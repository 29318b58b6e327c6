#pragma once

#include <fstream>
#include <memory>
#include <optional>
#include <vector>

#include "nvbench_like/app/run_journal.hpp"
#include "nvbench_like/report/console.hpp"
#include "nvbench_like/report/report_file.hpp"
#include "nvbench_like/store/reserved_stdout.hpp"

namespace nvbench::internal {

/// The console and the report files that a command line asks for.
class outputs {
public:
  /// Throws usage_error, before anything is measured, for a file that cannot be written. The
  /// arguments must outlive it.
  outputs(const request& wanted, const run_info& info, const run_plan& plan);

  /// The journal lies beside the first JSON file.
  [[nodiscard]] journal_choice choose_journal(bool resume) const;
  /// Null when quiet.
  [[nodiscard]] console* display() const { return m_display.get(); }
  /// False once standard output has closed, if nothing else would show a result.
  [[nodiscard]] bool has_audience() const;

  /// Returns why some could not be written. With `spares_older`, no file is replaced.
  [[nodiscard]] std::vector<std::string> write_files(const run_record& run,
                                                     bool spares_older) const;
  /// Prints the tables, or why it cannot. Returns whether it could.
  [[nodiscard]] bool show(const run_record& run) const;

private:
  std::vector<report_file> m_files;
  /// For a report that programs read, except while the reports are written.
  mutable std::optional<reserved_stdout> m_stdout;
  std::ofstream m_nowhere;
  std::unique_ptr<console> m_display;
};

}  // namespace nvbench::internal
