#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nvbench::internal {

/// `text` as a JSON string, with its quotes, and with U+FFFD for each byte that is not UTF-8.
std::string json_quoted(std::string_view text);

/// Writes one JSON document and a newline, through a small buffer. The last of it reaches the
/// stream when the outermost object ends.
class json_stream {
public:
  enum class layout { indented, one_line };

  explicit json_stream(std::ostream& out, layout style = layout::indented)
      : m_out{out}, m_style{style} {}

  /// Names the next value.
  json_stream& key(std::string_view name);

  void text(std::string_view value);
  void integer(std::int64_t value);
  void count(std::size_t value) { integer(static_cast<std::int64_t>(value)); }
  /// Reads back as a float even if it is whole. JSON has no infinity: that too becomes null.
  void real(std::optional<double> value);
  void boolean(bool value);
  void null();

  /// These lists take one line.
  void numbers(const std::vector<float>& values);
  void numbers(const std::vector<std::int64_t>& values);
  void numbers(const std::array<int, 3>& values);

  template <typename Members>
  void object(const Members& write_members) {
    open('{');
    write_members();
    close('}');
  }

  /// Calls `write_item(i)` for each `i` below `size`.
  template <typename Item>
  void list(std::size_t size, const Item& write_item) {
    open('[');
    for (std::size_t i = 0; i < size; ++i) {
      write_item(i);
    }
    close(']');
  }

  /// A list as NVBench writes it: null if it is empty.
  template <typename Item>
  void list_or_null(std::size_t size, const Item& write_item) {
    if (size == 0) {
      null();
    } else {
      list(size, write_item);
    }
  }

private:
  void open(char bracket);
  void close(char bracket);
  void begin_value();
  void new_line();
  void append(std::string_view bytes) { m_buffer += bytes; }

  std::ostream& m_out;
  layout m_style;
  std::string m_buffer;
  std::size_t m_depth = 0;
  bool m_is_first = true;  ///< Nothing is in the innermost list or object yet.
  bool m_has_key = false;
};

}  // namespace nvbench::internal
