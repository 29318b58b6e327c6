#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "nvbench_like/core/types.hpp"

#pragma GCC visibility push(default)
namespace nvbench {

/// Integers, floats and strings by name, in the order in which they were first set. A getter
/// throws std::runtime_error for a name that is absent or holds another type.
struct named_values {
  using value_type = std::variant<int64_t, float64_t, std::string>;
  using entry = std::pair<std::string, value_type>;
  enum class type { int64, float64, string };

  named_values();
  named_values(std::initializer_list<entry> entries);
  named_values(const named_values&);
  named_values(named_values&&) noexcept;
  named_values& operator=(const named_values&);
  named_values& operator=(named_values&&) noexcept;
  ~named_values();

  /// Setting a name again replaces its value.
  void set_value(std::string name, value_type value);
  void set_int64(std::string name, int64_t value);
  void set_float64(std::string name, float64_t value);
  void set_string(std::string name, std::string value);
  void append(const named_values& other);
  void remove_value(std::string_view name);
  void clear();

  [[nodiscard]] const value_type& get_value(std::string_view name) const;
  [[nodiscard]] int64_t get_int64(std::string_view name) const;
  [[nodiscard]] float64_t get_float64(std::string_view name) const;
  [[nodiscard]] const std::string& get_string(std::string_view name) const;
  [[nodiscard]] bool has_value(std::string_view name) const;
  [[nodiscard]] type get_type(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> get_names() const;
  [[nodiscard]] std::size_t get_size() const;

  [[nodiscard]] const entry* begin() const;
  [[nodiscard]] const entry* end() const;

private:
  std::vector<entry> m_entries;
};

/// One figure of a result. Reports read the keys `value`, `name` (the column's header),
/// `description`, `hint` (how to print the value) and `hide`.
struct summary : named_values {
  summary() = default;
  explicit summary(std::string tag) : m_tag{std::move(tag)} {}

  void set_tag(std::string tag) { m_tag = std::move(tag); }
  [[nodiscard]] const std::string& get_tag() const { return m_tag; }

private:
  std::string m_tag;
};

namespace internal {

/// "int64", "float64" or "string".
std::string_view type_name(const named_values::value_type& value);

/// Decimal integers, the shortest floats that read back the same, and strings as they are.
std::string exact_text(const named_values::value_type& value);

/// The value of that name, or null.
const named_values::value_type* find_value(const named_values& values, std::string_view name);

}  // namespace internal
}  // namespace nvbench
#pragma GCC visibility pop
