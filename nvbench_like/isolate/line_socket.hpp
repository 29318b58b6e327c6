#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>

namespace nvbench::internal {

/// A connection to a Unix stream socket that carries lines.
class line_socket {
public:
  /// Throws usage_error if nobody listens at `path`.
  explicit line_socket(const std::string& path);

  /// Without its newline. Absent once the other side has closed.
  std::optional<std::string> receive();
  /// Does nothing once the other side has closed.
  void send(std::string_view line);

private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> m_file;
};

}  // namespace nvbench::internal
