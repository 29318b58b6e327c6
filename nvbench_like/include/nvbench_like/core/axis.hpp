#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nvbench_like/core/named_values.hpp"

#pragma GCC visibility push(default)
namespace nvbench {

enum class axis_type { type, int64, float64, string };
enum class int64_axis_flags { none, power_of_two };

/// A named list of values, of which each state takes one.
struct axis_base {
  /// The constructors throw std::runtime_error for what is past a limit or is NaN. With
  /// `power_of_two`, `values` are exponents.
  axis_base(std::string name, std::vector<int64_t> values, int64_axis_flags flags);
  axis_base(std::string name, std::vector<float64_t> values);
  axis_base(std::string name, std::vector<std::string> values);
  /// A type axis.
  axis_base(std::string name, std::vector<std::string> input_strings,
            std::vector<std::string> descriptions);

  [[nodiscard]] const std::string& get_name() const { return m_name; }
  [[nodiscard]] axis_type get_type() const { return m_type; }
  [[nodiscard]] std::size_t get_size() const;
  [[nodiscard]] bool is_power_of_two() const { return m_power_of_two; }

  /// What a state sees: 2^n on a power-of-two axis, and the input string on a type axis.
  [[nodiscard]] named_values::value_type get_value(std::size_t index) const;
  /// What names the value after `-a`: the exponent on a power-of-two axis.
  [[nodiscard]] std::string get_input_string(std::size_t index) const;
  [[nodiscard]] std::string get_description(std::size_t index) const;

  /// Only active values make states.
  [[nodiscard]] bool get_is_active(std::size_t index) const;
  void set_is_active(std::size_t index, bool active);
  void set_name(std::string name);

private:
  axis_base(std::string name, axis_type type, std::size_t size);

  std::string m_name;
  axis_type m_type;
  bool m_power_of_two = false;
  std::vector<bool> m_active;
  std::vector<int64_t> m_integers;
  std::vector<float64_t> m_floats;
  std::vector<std::string> m_strings;
  std::vector<std::string> m_descriptions;
};

struct axes_metadata;

namespace internal {

/// Makes the axis at `follower` always take the same index as the earlier one at `leader`.
void tie_axes(axes_metadata& axes, std::size_t leader, std::size_t follower);
/// The position of the axis that decides this one's index: its own, unless it is tied.
std::size_t leader_of(const axes_metadata& axes, std::size_t position);

}  // namespace internal

/// The axes of a benchmark, type axes first. A getter throws std::runtime_error for a name that is
/// absent or of another type.
struct axes_metadata {
  [[nodiscard]] const std::vector<axis_base>& get_axes() const { return m_axes; }
  [[nodiscard]] std::vector<axis_base>& get_axes() { return m_axes; }

  [[nodiscard]] const axis_base& get_axis(std::string_view name) const;
  [[nodiscard]] const axis_base& get_int64_axis(std::string_view name) const;
  [[nodiscard]] const axis_base& get_float64_axis(std::string_view name) const;
  [[nodiscard]] const axis_base& get_string_axis(std::string_view name) const;
  [[nodiscard]] const axis_base& get_type_axis(std::string_view name) const;

private:
  friend void internal::tie_axes(axes_metadata&, std::size_t, std::size_t);
  friend std::size_t internal::leader_of(const axes_metadata&, std::size_t);

  std::vector<axis_base> m_axes;
  std::vector<std::size_t> m_steps_to_leader;  ///< Empty while no axis is tied.
};

namespace internal {

/// "type", "int64", "float64" or "string".
std::string_view type_name(axis_type type);

/// Throws usage_error if `name`, that of a `what`, is over the limit.
void check_name(std::string_view what, std::string_view name);

}  // namespace internal
}  // namespace nvbench
#pragma GCC visibility pop
