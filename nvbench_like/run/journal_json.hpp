#pragma once

#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "nvbench_like/core/named_values.hpp"

/// What the writers and readers of a journal's lines share.
namespace nvbench::internal {

/// The object on one line, without its last brace, so that more members can follow.
inline std::string open_line_of(const nlohmann::json& object) {
  std::string text = object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  text.pop_back();
  return text;
}

/// What `read` makes of a line, or nothing if the line is not that.
template <typename Read>
auto read_object(std::string_view line, Read read)
    -> std::optional<decltype(read(nlohmann::json{}))> {
  try {
    return read(nlohmann::json::parse(line));
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

/// JSON has no infinity, so such a float is its text in a list.
inline nlohmann::json encode_value(const named_values::value_type& value) {
  const auto* real = std::get_if<float64_t>(&value);
  if (real != nullptr && !std::isfinite(*real)) {
    return nlohmann::json::array({exact_text(value)});
  }
  return std::visit([](const auto& held) { return nlohmann::json(held); }, value);
}

inline named_values::value_type decode_value(const nlohmann::json& value) {
  if (value.is_array()) {
    return std::strtod(value.at(0).get_ref<const std::string&>().c_str(), nullptr);
  }
  if (value.is_number_integer()) {
    return value.get<int64_t>();
  }
  if (value.is_string()) {
    return value.get<std::string>();
  }
  return value.get<float64_t>();
}

}  // namespace nvbench::internal
