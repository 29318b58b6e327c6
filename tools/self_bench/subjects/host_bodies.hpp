#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

/// What both frameworks time. A step of each body takes about a nanosecond.
namespace bodies {

inline const std::vector<std::int64_t> step_counts{1, 10, 100, 1'000, 10'000, 100'000, 1'000'000};

inline std::uint64_t value = 1;
inline std::uint64_t table[1024];

/// Waits by the clock, so that a change in the processor's speed hardly shows in its time.
inline void wait(std::int64_t steps) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::nanoseconds{steps};
  while (std::chrono::steady_clock::now() < end) {
  }
}

/// Bound by latency, so that the clock rate alone decides its time.
inline void chain(std::int64_t steps) {
  std::uint64_t x = value;
  for (std::int64_t i = 0; i < steps; ++i) {
    x = x * 6364136223846793005U + 1;
    asm volatile("" : "+r"(x));
  }
  value = x;
  asm volatile("" : : : "memory");
}

/// Bound by throughput, so that it also feels whatever else shares the core.
inline void update(std::int64_t steps) {
  for (std::int64_t i = 0; i < steps; ++i) {
    table[i % 1024] += static_cast<std::uint64_t>(i);
    asm volatile("" : : : "memory");
  }
}

}  // namespace bodies
