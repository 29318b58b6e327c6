#pragma once

#include <array>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "nvbench_like/core/state_result.hpp"
#include "nvbench_like/gpu/tracer.hpp"

namespace nvbench::internal {

struct traced_time {
  double span = 0;  ///< From the first start to the last end.
  double busy = 0;  ///< In which anything ran; overlap counts once.
};

/// `activities` are sorted by start time.
traced_time time_of(const std::vector<activity>& activities);

/// Sums traced samples by kernel and launch shape.
class kernel_table {
public:
  void add_sample(const std::vector<activity>& activities);
  /// Means per sample, in the order of first appearance.
  [[nodiscard]] std::vector<kernel_row> rows() const;

private:
  using shape = std::tuple<std::string_view, std::array<int, 3>, std::array<int, 3>>;

  std::map<shape, std::size_t> m_positions;
  std::vector<kernel_row> m_totals;
  double m_samples = 0;
};

}  // namespace nvbench::internal
