#pragma once

#include <optional>

#include "nvbench_like/core/device_record.hpp"
#include "nvbench_like/gpu/clock_meter.hpp"
#include "nvbench_like/gpu/event.hpp"
#include "nvbench_like/gpu/l2_flush.hpp"
#include "nvbench_like/gpu/monitor.hpp"
#include "nvbench_like/gpu/stream_hold.hpp"
#include "nvbench_like/measure/stream_watch.hpp"

namespace nvbench::internal {

/// The instruments of one device, shared by all states that run on it. Create, use and destroy it
/// with that device current.
class device_instruments {
public:
  explicit device_instruments(const device_record& device);

  /// At the first call: loads the library's kernels, runs the device until its clock stops rising,
  /// and times a sample that has nothing in it.
  void warm_up();

  [[nodiscard]] const device_record& device() const { return m_device; }
  /// The default SM clock, in hertz.
  [[nodiscard]] double full_speed() const {
    return static_cast<double>(m_device.sm_default_clock_rate);
  }
  /// What the events read with no work between them. It is never subtracted from a time.
  [[nodiscard]] double empty_time() const { return m_empty_time; }
  const gpu_monitor& monitor();
  /// Waits for all GPUs twice, and returns how much longer the first wait took. The margin grows
  /// with the waits' noise. `stream` must have been synchronised, because a memory pool takes time
  /// to free its memory at the first wait.
  look look_for_work(cudaStream_t stream, double least_margin);

  stream_hold hold;
  context_gate gate;
  l2_flush flush;
  clock_meter clock;
  event start;
  event stop;
  event all_idle;  ///< The end of the last look's first wait.
  /// Device memory that was in use before the current generator was built.
  std::size_t memory_baseline = 0;
  /// A low SM clock that no pause could raise, such as a locked one, or 0. Later states do not wait
  /// for it to recover.
  double lasting_low_clock = 0;
  /// A clock far below the default that nothing holds down, such as a T4's base clock, or 0.
  double chosen_clock = 0;
  bool has_hinted_cupti = false;
  bool has_hinted_neighbours = false;
  const unsigned long long context = context_id();  ///< The context that they were made in.

private:
  void raise_clock(cudaStream_t stream);
  void time_nothing(cudaStream_t stream);
  double time_until_idle(cudaStream_t stream, event& end);

  const device_record& m_device;
  std::optional<gpu_monitor> m_monitor;
  event m_mark;
  event m_second_idle;
  double m_empty_time = 0;
  double m_first_wait_extra = 0;  ///< How much longer a look's first wait is on an idle GPU.
  bool m_is_warm = false;
};

}  // namespace nvbench::internal
