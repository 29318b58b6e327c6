#pragma once

#include <cstdint>

#include "nvbench_like/core/cpu_timer.hpp"
#include "nvbench_like/gpu/cuda_stream.hpp"

#pragma GCC visibility push(default)
namespace nvbench {

/// What a launcher is given at each call.
struct launch {
  explicit launch(const cuda_stream& stream, std::int64_t index = 0)
      : m_stream{&stream}, m_index{index} {}

  /// The stream that is timed.
  [[nodiscard]] const cuda_stream& get_stream() const { return *m_stream; }
  /// Counts this state's rounds from zero, warm-up included. A round's steps see the same index.
  [[nodiscard]] std::int64_t get_index() const { return m_index; }

private:
  const cuda_stream* m_stream;
  std::int64_t m_index;
};

namespace internal {

/// The second argument of a launcher under `exec_tag::timer`.
class region_timer {
public:
  virtual void start() = 0;
  virtual void stop() = 0;

protected:
  ~region_timer() = default;
};

/// The timer for a call that is not timed. It does nothing.
region_timer& idle_timer();

/// Calls a launcher for `calls` rounds, from `first` on, and returns the host seconds that took.
using launcher_thunk = double (*)(void* launcher, const launch& first, std::int64_t calls,
                                  region_timer& timer);

/// Compiled with the launcher, so that a body of a nanosecond is inlined into the timed loop.
/// Aligned, so that equal bodies lie alike in cache lines: that alone can be worth 7% of a loop.
template <typename Launcher, bool TimesItself>
[[gnu::aligned(64)]] double call_launcher(void* erased, const launch& first, std::int64_t calls,
                                          [[maybe_unused]] region_timer& timer) {
  auto& launcher = *static_cast<Launcher*>(erased);
  const cuda_stream& stream = first.get_stream();
  const std::int64_t first_index = first.get_index();
  const std::int64_t start = host_nanoseconds();
  for (std::int64_t index = first_index; index != first_index + calls; ++index) {
    launch current{stream, index};
    if constexpr (TimesItself) {
      launcher(current, timer);
    } else {
      launcher(current);
    }
    asm volatile("");  // Keeps the loop a loop, whatever the optimiser makes of its body.
  }
  return host_seconds_since(start);
}

/// A launcher with its type erased. It does not own the launcher.
struct launcher_ref {
  void* object;
  launcher_thunk call;
  bool times_itself;
};

}  // namespace internal
}  // namespace nvbench
#pragma GCC visibility pop
