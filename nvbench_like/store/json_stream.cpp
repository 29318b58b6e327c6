#include "nvbench_like/store/json_stream.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>

namespace nvbench::internal {
namespace {

constexpr std::size_t json_buffer_bytes = std::size_t{1} << 16;

bool is_plain_json(std::string_view text) {
  return std::none_of(text.begin(), text.end(), [](unsigned char byte) {
    return byte < 0x20 || byte >= 0x80 || byte == '"' || byte == '\\';
  });
}

}  // namespace

std::string json_quoted(std::string_view text) {
  return nlohmann::json(std::string{text})
      .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

inline void json_stream::new_line() {
  if (m_style == layout::indented) {
    m_buffer.append("\n").append(2 * m_depth, ' ');
  }
}

inline void json_stream::begin_value() {
  if (!m_has_key && m_depth > 0) {
    if (!m_is_first) {
      append(",");
    }
    new_line();
  }
  m_is_first = false;
  m_has_key = false;
}

void json_stream::open(char bracket) {
  begin_value();
  append({&bracket, 1});
  ++m_depth;
  m_is_first = true;
}

void json_stream::close(char bracket) {
  --m_depth;
  if (!m_is_first) {
    new_line();
  }
  append({&bracket, 1});
  m_is_first = false;
  append(m_depth == 0 ? "\n" : "");
  if (m_depth == 0 || m_buffer.size() > json_buffer_bytes) {
    m_out.write(m_buffer.data(), static_cast<std::streamsize>(m_buffer.size()));
    m_buffer.clear();
  }
}

json_stream& json_stream::key(std::string_view name) {
  text(name);
  append(": ");
  m_has_key = true;
  return *this;
}

void json_stream::text(std::string_view value) {
  begin_value();
  append(is_plain_json(value) ? '"' + std::string{value} + '"' : json_quoted(value));
}

void json_stream::integer(std::int64_t value) {
  begin_value();
  append(fmt::to_string(value));
}

void json_stream::real(std::optional<double> value) {
  if (!value || !std::isfinite(*value)) {
    null();
    return;
  }
  begin_value();
  const std::string digits = fmt::to_string(*value);
  append(digits);
  append(digits.find_first_of(".e") == std::string::npos ? ".0" : "");
}

void json_stream::boolean(bool value) {
  begin_value();
  append(value ? "true" : "false");
}

void json_stream::null() {
  begin_value();
  append("null");
}

void json_stream::numbers(const std::vector<float>& values) {
  begin_value();
  append("[");
  std::string_view separator;
  for (const float value : values) {
    append(separator);
    append(std::isfinite(value) ? fmt::to_string(value) : "null");
    separator = ", ";
  }
  append("]");
}

void json_stream::numbers(const std::vector<std::int64_t>& values) {
  begin_value();
  append(fmt::format("[{}]", fmt::join(values, ", ")));
}

void json_stream::numbers(const std::array<int, 3>& values) {
  begin_value();
  append(fmt::format("[{}, {}, {}]", values[0], values[1], values[2]));
}

}  // namespace nvbench::internal
