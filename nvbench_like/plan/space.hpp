#pragma once

#include <string>
#include <vector>

#include "nvbench_like/core/benchmark_spec.hpp"

namespace nvbench::internal {

/// The most combinations of one benchmark that its constraints and type filter are tried on.
inline constexpr std::size_t most_combinations = 5'000'000;

/// One loop of a sweep: an axis, or the axes of a zip. A row is an index into each of them.
struct axis_loop {
  std::vector<std::size_t> axes;  ///< Their positions.
  std::size_t size = 0;
  uint64_t stride = 0;  ///< What one row adds to a point.

  [[nodiscard]] std::size_t row_of(uint64_t point) const { return point / stride % size; }
};

/// The loops, from the fastest to the slowest.
std::vector<axis_loop> axis_loops(const axes_metadata& axes);

/// The product of the active rows, before constraints and the type filter. It may pass 2^64.
double count_combinations(const axes_metadata& axes);

/// The points that make states, in order. Throws usage_error past a limit, and if a constraint
/// throws.
std::vector<uint64_t> points_of(const benchmark_spec& spec);

/// Throws the usage_error for too many states. `count` is a number, or a bound in words.
[[noreturn]] void refuse_states(const std::string& count);

}  // namespace nvbench::internal
