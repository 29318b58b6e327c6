#pragma once

#include <cstdint>

#pragma GCC visibility push(default)
namespace nvbench {
namespace internal {

/// The steady clock.
std::int64_t host_nanoseconds() noexcept;

inline double host_seconds_since(std::int64_t start) noexcept {
  return static_cast<double>(host_nanoseconds() - start) / 1e9;
}

}  // namespace internal

struct cpu_timer {
  void start() { m_start = internal::host_nanoseconds(); }
  void stop() { m_seconds = internal::host_seconds_since(m_start); }
  /// In seconds.
  [[nodiscard]] double get_duration() const { return m_seconds; }

private:
  std::int64_t m_start = 0;
  double m_seconds = 0;
};

}  // namespace nvbench
#pragma GCC visibility pop
