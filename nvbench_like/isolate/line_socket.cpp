#include "nvbench_like/isolate/line_socket.hpp"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <cstring>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/core/host_machine.hpp"

namespace nvbench::internal {

line_socket::line_socket(const std::string& path)
    : m_file{fdopen(private_descriptor(socket(AF_UNIX, SOCK_STREAM, 0)), "r"), &std::fclose} {
  sockaddr_un address{AF_UNIX, {}};
  const bool fits = path.copy(address.sun_path, sizeof address.sun_path - 1) == path.size();
  if (!fits || !m_file ||
      connect(fileno(m_file.get()), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    throw usage_error{fmt::format("cannot connect to '{}': {}", path,
                                  std::strerror(fits ? errno : ENAMETOOLONG))};
  }
}

std::optional<std::string> line_socket::receive() {
  std::string line;
  for (int byte = 0; (byte = std::getc(m_file.get())) != '\n'; line += static_cast<char>(byte)) {
    if (byte == EOF) {
      return std::nullopt;
    }
  }
  return line;
}

void line_socket::send(std::string_view line) {
  while (!line.empty()) {
    const ssize_t sent = ::send(fileno(m_file.get()), line.data(), line.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) {
      return;
    }
    line.remove_prefix(sent < 0 ? 0 : static_cast<std::size_t>(sent));
  }
}

}  // namespace nvbench::internal
