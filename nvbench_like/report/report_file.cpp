#include "nvbench_like/report/report_file.hpp"

#include <fmt/format.h>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/report/csv.hpp"
#include "nvbench_like/report/json.hpp"
#include "nvbench_like/report/markdown.hpp"
#include "nvbench_like/store/sidecar_folders.hpp"

namespace nvbench::internal {

report_file::report_file(const output& wanted) : m_format{wanted.kind}, m_file{wanted.destination} {
  if (!has_sidecars()) {
    return;
  }
  if (!m_file.is_regular()) {
    throw usage_error{fmt::format("--jsonbin needs a regular file, not '{}'", wanted.destination)};
  }
  sidecar_folders{m_file.path()}.check_writable();
}

std::filesystem::path report_file::journal_path() const {
  if (!m_file.is_regular() || (m_format != output::format::json && !has_sidecars())) {
    return {};
  }
  return std::filesystem::path{m_file.path()}.concat(".journal");
}

std::filesystem::path report_file::older_file() const {
  std::error_code absent;
  const bool has_content = std::filesystem::file_size(m_file.path(), absent) > 0 && !absent;
  return has_content ? m_file.path() : "";
}

void report_file::write(const run_record& run) const {
  switch (m_format) {
    case output::format::markdown:
      return m_file.write([&](std::ostream& out) { write_markdown(out, run); });
    case output::format::csv:
      return m_file.write([&](std::ostream& out) { write_csv(out, run); });
    case output::format::json:
      return m_file.write([&](std::ostream& out) { write_json(out, run); });
    case output::format::json_with_sidecars:
      break;
  }
  sidecar_folders sidecars{m_file.path()};
  const sidecar_writer add = [&](auto&&... arguments) { return sidecars.add(arguments...); };
  m_file.write([&](std::ostream& out) { write_json(out, run, add); }, [&] { sidecars.publish(); });
}

}  // namespace nvbench::internal
