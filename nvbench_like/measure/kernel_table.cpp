#include "nvbench_like/measure/kernel_table.hpp"

#include <algorithm>
#include <cmath>

#include "nvbench_like/gpu/occupancy.hpp"

namespace nvbench::internal {

traced_time time_of(const std::vector<activity>& activities) {
  if (activities.empty()) {
    return {};
  }
  std::uint64_t covered_until = activities.front().start_ns;
  std::uint64_t busy = 0;
  for (const activity& work : activities) {
    if (work.end_ns > covered_until) {
      busy += work.end_ns - std::max(work.start_ns, covered_until);
      covered_until = work.end_ns;
    }
  }
  return {static_cast<double>(covered_until - activities.front().start_ns) / 1e9,
          static_cast<double>(busy) / 1e9};
}

std::size_t kernel_table::position_of(const activity& work) {
  // A launcher whose grid grows would otherwise add rows for as long as it runs.
  constexpr std::size_t most_shapes = 256;
  constexpr std::array<const char*, 3> kinds{"kernel", "copy", "memset"};
  shape key{work.name, work.grid, work.block, work.shared_memory};
  const bool has_own_row = m_totals.size() < most_shapes || m_positions.count(key) != 0;
  if (!has_own_row) {
    key = {work.name, {}, {}, 0};
  }
  const auto [found, is_new] = m_positions.emplace(key, m_totals.size());
  if (is_new) {
    m_totals.push_back({std::string{work.name}, kinds.at(static_cast<std::size_t>(work.kind)), 0, 0,
                        std::get<1>(key), std::get<2>(key), work.registers, work.shared_memory,
                        has_own_row ? occupancy_of(work) : std::nullopt});
  }
  return found->second;
}

void kernel_table::add_sample(double time, const std::vector<activity>& activities,
                              std::size_t allocations) {
  constexpr std::size_t most_slices = 1000;
  constexpr std::size_t kept_timelines = 16;
  timeline line;
  for (const activity& work : activities) {
    const std::size_t position = position_of(work);
    m_totals[position].count += 1;
    m_totals[position].time += static_cast<double>(work.end_ns - work.start_ns) / 1e9;
    if (line.kernel.size() == most_slices) {
      ++line.omitted;
      continue;
    }
    line.kernel.push_back(static_cast<int64_t>(position));
    line.device.push_back(work.device);
    line.stream.push_back(work.stream);
    line.start_ns.push_back(static_cast<int64_t>(work.start_ns - activities.front().start_ns));
    line.end_ns.push_back(static_cast<int64_t>(work.end_ns - activities.front().start_ns));
  }
  m_latest.emplace_back(time, std::move(line));
  if (m_latest.size() > kept_timelines) {
    m_latest.pop_front();
  }
  m_allocations += static_cast<double>(allocations);
  m_samples += 1;
}

std::vector<kernel_row> kernel_table::rows() const {
  std::vector<kernel_row> means = m_totals;
  if (m_allocations > 0) {
    means.push_back({"allocation", "allocation", m_allocations});
  }
  for (kernel_row& row : means) {
    row.count /= m_samples;
    row.time /= m_samples;
  }
  return means;
}

timeline kernel_table::timeline_near(double typical) const {
  const auto nearest =
      std::min_element(m_latest.begin(), m_latest.end(), [&](const auto& a, const auto& b) {
        return std::abs(a.first - typical) < std::abs(b.first - typical);
      });
  return nearest == m_latest.end() ? timeline{} : nearest->second;
}

}  // namespace nvbench::internal
