#include "nvbench_like/core/messages.hpp"

#include <unistd.h>

#include <cstdio>

#include "nvbench_like/core/host_machine.hpp"

namespace nvbench::internal {

void print_message(const char* label, std::string text) {
  const auto width = static_cast<std::size_t>(terminal_columns(STDERR_FILENO));
  text.insert(0, label);
  for (std::size_t start = 0; width > 0 && text.size() - start > width;) {
    const std::size_t space = text.rfind(' ', start + width);
    std::size_t end =
        space != std::string::npos && space > start ? space : text.find(' ', start + 1);
    end = std::min(end, text.find('\n', start));
    if (end == std::string::npos) {
      break;
    }
    text[end] = '\n';
    start = end + 1;
  }
  std::fprintf(stderr, "%s\n", text.c_str());
}

}  // namespace nvbench::internal
