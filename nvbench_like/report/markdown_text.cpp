#include <fmt/format.h>

#include <algorithm>

#include "nvbench_like/report/markdown.hpp"
#include "nvbench_like/report/text.hpp"

namespace nvbench::internal {
namespace {

bool is_alphanumeric(char letter) {
  return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

/// Whether `letter` could open or close markup between those neighbours, which are 0 at the ends.
bool could_be_markup(char before, char letter, char after) {
  switch (letter) {
    case '\\':
    case '`':
    case '*':
    case '~':
    case '$':
      return true;
    case '_':
      return !is_alphanumeric(before) || !is_alphanumeric(after);
    case '&':
      return is_alphanumeric(after) || after == '#';
    case '(':
      return before == ']';
    case '#':
      return after == '\0';
    default:
      return false;
  }
}

}  // namespace

std::string markdown_text(std::string_view text) {
  const std::string shown = printable(text, "\n");
  std::string escaped;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    const char before = i == 0 ? '\0' : shown[i - 1];
    const char letter = shown[i];
    const char after = shown[i + 1];
    const bool would_be_trimmed = letter == ' ' && (before == '\0' || after == '\0');
    if (letter == '<') {
      escaped += "&lt;";
    } else if (letter == '|' || letter == '\n' || would_be_trimmed) {
      escaped += fmt::format("&#{};", int{letter});
    } else {
      escaped += could_be_markup(before, letter, after) ? "\\" : "";
      escaped += letter;
    }
  }
  return escaped;
}

std::string markdown_code(std::string_view text) {
  const std::string shown = printable(text);
  const auto ticks = static_cast<std::size_t>(std::count(shown.begin(), shown.end(), '`'));
  const std::string fence(ticks + 1, '`');
  const char* margin = ticks > 0 || shown.empty() ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fence, margin, shown);
}

}  // namespace nvbench::internal
