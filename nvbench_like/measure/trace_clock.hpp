#pragma once

#include <cmath>
#include <vector>

#include "nvbench_like/gpu/kernels.hpp"
#include "nvbench_like/gpu/tracer.hpp"

namespace nvbench::internal {

/// Checks CUPTI's timestamps against the device's timer, which the two clock readings of each
/// region store. Another profiler may have left CUPTI with a clock that counts in other units.
class trace_clock {
public:
  void add_region(const std::vector<activity>& records, double device_nanoseconds) {
    constexpr double jitter = 2000;
    std::vector<std::uint64_t> readings;
    for (const activity& record : records) {
      if (is_clock_reading(record.name)) {
        readings.push_back(record.start_ns);
      }
    }
    if (readings.size() == 2) {
      const double error = static_cast<double>(readings[1] - readings[0]) - device_nanoseconds;
      m_misses_over_hits += std::abs(error) > 0.2 * device_nanoseconds + jitter ? 1 : -1;
    }
  }

  [[nodiscard]] bool is_off() const { return m_misses_over_hits > 0; }

private:
  std::int64_t m_misses_over_hits = 0;
};

}  // namespace nvbench::internal
