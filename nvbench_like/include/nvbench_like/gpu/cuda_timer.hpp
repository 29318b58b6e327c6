#pragma once

#include "nvbench_like/gpu/event.hpp"

namespace nvbench {

/// Times a stretch of a stream with two events.
struct cuda_timer {
  void start(cudaStream_t stream) { m_start.record(stream); }
  void stop(cudaStream_t stream) { m_stop.record(stream); }
  [[nodiscard]] bool ready() const { return m_stop.has_happened(); }

  /// In seconds. Waits for the stream to reach `stop`.
  [[nodiscard]] double get_duration() const {
    m_stop.wait();
    return m_stop.seconds_since(m_start);
  }

private:
  internal::event m_start;
  internal::event m_stop;
};

}  // namespace nvbench
