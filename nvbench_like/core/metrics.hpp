#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nvbench_like/core/named_values.hpp"

namespace nvbench::internal {

/// The tags under which the times are reported. Each has `/typical`, `/mean` and more below it.
namespace times {
inline constexpr std::string_view cold = "nv/cold/time/gpu";
inline constexpr std::string_view batch = "nv/batch/time/gpu";
inline constexpr std::string_view span = "nv/trace/time/span";
inline constexpr std::string_view busy = "nv/trace/time/busy";
inline constexpr std::string_view host = "nv/cpu_only/time/cpu";
}  // namespace times

/// Has `/typical`, `/typical/low` and `/typical/high` below it, as a time does.
inline constexpr std::string_view speedup_tag = "nv/speedup";

/// An estimate and its 95% interval.
struct interval {
  double typical = 0;
  double low = 0;
  double high = 0;
};

/// A summary with the usual keys. It is hidden if `column` is empty.
summary make_summary(std::string tag, std::string_view column, std::string_view hint,
                     std::string_view description, named_values::value_type value);

/// Appends `tag/typical` under the header `column`, and its hidden `/low` and `/high`.
void add_interval(std::vector<summary>& summaries, std::string_view tag, std::string_view column,
                  std::string_view hint, std::string_view description, const interval& value);

/// Absent for a string.
std::optional<double> number_in(const named_values::value_type& value);

/// The number in the summary with that tag, if there is one.
std::optional<double> find_number(const std::vector<summary>& summaries, std::string_view tag);

/// What `add_interval` stored under `tag`.
std::optional<interval> find_interval(const std::vector<summary>& summaries, std::string_view tag);

/// The first of the cold, span and host times that is present; empty if none is.
std::string_view headline_tag(const std::vector<summary>& summaries);

/// Whether only this library gives that tag. In NVBench's layouts such columns go to the right of
/// NVBench's own and the user's.
bool is_addition(std::string_view tag);

}  // namespace nvbench::internal
