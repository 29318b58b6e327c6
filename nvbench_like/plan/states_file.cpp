#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/core/limits.hpp"
#include "nvbench_like/core/value_text.hpp"
#include "nvbench_like/plan/subset.hpp"

namespace nvbench::internal {
namespace {

[[noreturn]] void refuse_line(std::size_t number, std::string_view line) {
  constexpr std::size_t most_shown = 40;
  std::string shown{line.substr(0, most_shown)};
  const auto is_unprintable = [](char letter) { return letter < ' ' || letter > '~'; };
  std::replace_if(shown.begin(), shown.end(), is_unprintable, '?');
  throw usage_error{fmt::format(
      "line {} is '{}', not a state id; the file must be UTF-8, with 16 hex digits a line", number,
      shown)};
}

void read_line(std::vector<uint64_t>& ids, std::size_t number, std::string_view line) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  constexpr std::size_t id_digits = 16;
  if (line.substr(0, byte_order_mark.size()) == byte_order_mark) {
    line.remove_prefix(byte_order_mark.size());
  }
  line = trim_spaces(line.substr(0, line.find('#')));
  if (line.empty()) {
    return;
  }
  uint64_t id = 0;
  const char* end = line.data() + line.size();
  if (line.size() != id_digits || std::from_chars(line.data(), end, id, 16).ptr != end) {
    refuse_line(number, line);
  }
  if (ids.size() == limits::states) {
    throw usage_error{fmt::format("the file has more ids than the limit of {}", limits::states)};
  }
  ids.push_back(id);
}

}  // namespace

std::vector<uint64_t> read_state_ids(const std::string& path) {
  std::ifstream file{path, std::ios::binary};
  std::vector<uint64_t> ids;
  std::array<char, 256> line{};  // Of a fixed size, so that a wrong, huge file costs nothing.
  std::size_t number = 1;
  for (; file.getline(line.data(), line.size()); ++number) {
    const auto length = static_cast<std::size_t>(file.gcount()) - (file.eof() ? 0 : 1);
    read_line(ids, number, {line.data(), length});
  }
  if (!file.is_open() || file.bad()) {
    throw usage_error{fmt::format("the file cannot be read: {}", std::strerror(errno))};
  }
  if (!file.eof()) {
    refuse_line(number, {line.data(), line.size()});
  }
  if (ids.empty()) {
    throw usage_error{"the file lists no state"};
  }
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

}  // namespace nvbench::internal
