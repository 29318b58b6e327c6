#include "nvbench_like/cli/axis_grammar.hpp"

#include <fmt/format.h>

#include <bitset>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/core/value_list.hpp"
#include "nvbench_like/core/value_text.hpp"

namespace nvbench::internal {
namespace {

/// Removes a closing `[pow2]`, and tells whether there was one. Other brackets are part of a name.
bool take_power_of_two(std::string_view& name) {
  const auto open = name.rfind('[');
  if (open == std::string_view::npos || name.back() != ']' ||
      trim_spaces(name.substr(open + 1, name.size() - open - 2)) != "pow2") {
    return false;
  }
  name = trim_spaces(name.substr(0, open));
  return true;
}

}  // namespace

axis_request parse_axis_request(std::string_view text) {
  const auto equals = text.find('=');
  if (equals == std::string_view::npos) {
    throw usage_error{"write NAME=VALUES or NAME[pow2]=EXPONENTS; see --help-axes"};
  }
  auto name = trim_spaces(text.substr(0, equals));
  const bool power_of_two = take_power_of_two(name);
  const auto values = trim_spaces(text.substr(equals + 1));
  if (name.empty() || values.empty()) {
    throw usage_error{name.empty() ? "the name of the axis is missing" : "the value is missing"};
  }
  check_name("axis name", name);
  return {std::string{text}, std::string{name}, power_of_two, std::string{values}};
}

std::vector<int> parse_device_list(std::string_view text) {
  text = trim_spaces(text);
  if (text == "all") {
    return {};
  }
  if (text.find_first_not_of("0123456789-,:[] ") != std::string_view::npos) {
    throw usage_error{"write 'all', or ids from --list such as 0 or [0,2] or [0:3]"};
  }
  const auto list = text.substr(0, 1) == "[" ? std::string{text} : fmt::format("[{}]", text);
  constexpr int64_t too_many_devices = 4096;
  std::bitset<too_many_devices> seen;
  std::vector<int> devices;
  for (const int64_t id : parse_int64_list(list)) {
    if (id < 0 || id >= too_many_devices) {
      throw usage_error{fmt::format("there is no device {}; --list shows the ids", id)};
    }
    if (!seen.test(static_cast<std::size_t>(id))) {
      seen.set(static_cast<std::size_t>(id));
      devices.push_back(static_cast<int>(id));
    }
  }
  return devices;
}

}  // namespace nvbench::internal
