#pragma once

#include "nvbench_like/gpu/kernels.hpp"
#include "nvbench_like/gpu/runtime.hpp"

namespace nvbench::internal {

/// Measures the mean SM clock between two points of a stream.
class clock_meter {
public:
  void start(cudaStream_t stream) { launch_clock_reading(stream, &readings()[0]); }
  void stop(cudaStream_t stream) { launch_clock_reading(stream, &readings()[1]); }

  /// Synchronise the stream first. It is 0 if the readings do not fit together: each SM counts its
  /// own cycles, and the two kernels need not run on the same one.
  [[nodiscard]] double hertz() const {
    constexpr double fastest_plausible = 10e9;
    const clock_reading& first = readings()[0];
    const clock_reading& last = readings()[1];
    if (last.nanoseconds <= first.nanoseconds || last.cycles <= first.cycles) {
      return 0;
    }
    const double rate = 1e9 * static_cast<double>(last.cycles - first.cycles) /
                        static_cast<double>(last.nanoseconds - first.nanoseconds);
    return rate < fastest_plausible ? rate : 0;
  }

  /// Between the two points, by the device's own timer.
  [[nodiscard]] double nanoseconds() const {
    return static_cast<double>(readings()[1].nanoseconds - readings()[0].nanoseconds);
  }

private:
  [[nodiscard]] clock_reading* readings() const {
    return static_cast<clock_reading*>(m_memory.get());
  }

  cuda_memory m_memory = allocate_mapped(2 * sizeof(clock_reading));
};

}  // namespace nvbench::internal
