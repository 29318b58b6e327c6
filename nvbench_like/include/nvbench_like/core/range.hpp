#pragma once

#include <type_traits>
#include <vector>

#include "nvbench_like/core/types.hpp"

#pragma GCC visibility push(default)
namespace nvbench {
namespace internal {

/// Both throw usage_error for a stride of zero or more values than an axis may have. A stride that
/// leads away from `last` gives no values.
std::vector<int64_t> inclusive_range(int64_t first, int64_t last, int64_t stride);
std::vector<float64_t> inclusive_range(float64_t first, float64_t last, float64_t stride);

template <typename T>
using range_value = std::conditional_t<std::is_floating_point_v<T>, float64_t, int64_t>;

}  // namespace internal

/// The values from `start` to `end`, both included. A floating-point `end` may be missed by up to
/// half a stride.
template <typename In, typename Out = internal::range_value<In>>
std::vector<Out> range(In start, In end, In stride = In{1}) {
  using wide = internal::range_value<In>;
  const auto values = internal::inclusive_range(static_cast<wide>(start), static_cast<wide>(end),
                                                static_cast<wide>(stride));
  return std::vector<Out>(values.begin(), values.end());
}

}  // namespace nvbench
#pragma GCC visibility pop
