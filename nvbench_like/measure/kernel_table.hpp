#pragma once

#include <array>
#include <deque>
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
  void add_sample(double time, const std::vector<activity>& activities, std::size_t allocations);
  [[nodiscard]] bool has_launches() const { return !m_totals.empty(); }
  /// Means per sample, in the order of first appearance.
  [[nodiscard]] std::vector<kernel_row> rows() const;
  /// Of the latest samples, the one whose time is nearest to `typical`.
  [[nodiscard]] timeline timeline_near(double typical) const;

private:
  using shape = std::tuple<std::string_view, std::array<int, 3>, std::array<int, 3>, int64_t>;

  std::size_t position_of(const activity& work);

  std::map<shape, std::size_t> m_positions;
  std::vector<kernel_row> m_totals;
  std::deque<std::pair<double, timeline>> m_latest;
  double m_allocations = 0;
  double m_samples = 0;
};

}  // namespace nvbench::internal
