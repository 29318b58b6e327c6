#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <thread>

#include "nvbench_like/gpu/runtime.hpp"

namespace nvbench::internal {

/// Holds back the work on a stream until all of it is queued, so that the host's time is not
/// measured. A thread that makes no CUDA call opens a hold that lasts too long, because the thread
/// that closed it may be stuck inside the driver.
class stream_hold {
public:
  stream_hold();
  ~stream_hold();
  stream_hold(const stream_hold&) = delete;
  stream_hold& operator=(const stream_hold&) = delete;

  /// False under CUDA_LAUNCH_BLOCKING, where the launch of a hold waits for its own end.
  static bool is_possible();

  /// The stream of the hold before must have been synchronised. The watchdog opens this one after
  /// `hold_timeout` seconds, and the device gives up after `device_timeout`, if that is positive.
  void close(cudaStream_t stream, double hold_timeout, double device_timeout);
  /// Harmless if it is open.
  void open() noexcept;
  /// Whether something else than `open` ended the last hold. Synchronise its stream first.
  [[nodiscard]] bool was_forced();

  /// Runs the kernel once, open, so that loading it never falls into a sample.
  void load_kernel(cudaStream_t stream);

private:
  using clock = std::chrono::steady_clock;
  struct flags {
    std::int32_t release;
    std::int32_t timed_out;
  };

  void watch();
  void set_release(std::int32_t value);

  cuda_memory m_memory;
  flags* m_flags;
  std::mutex m_mutex;
  std::condition_variable m_wake;
  std::optional<clock::time_point> m_closed_at;
  double m_timeout = 0;
  bool m_was_forced = false;
  bool m_is_stopping = false;
  std::thread m_watchdog;
};

}  // namespace nvbench::internal
