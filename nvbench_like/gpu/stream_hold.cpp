#include "nvbench_like/gpu/stream_hold.hpp"

#include <cstdlib>

#include "nvbench_like/gpu/kernels.hpp"

namespace nvbench::internal {

stream_hold::stream_hold()
    : m_memory{allocate_mapped(sizeof(flags))},
      m_flags{static_cast<flags*>(m_memory.get())},
      m_watchdog{[this] { watch(); }} {}

stream_hold::~stream_hold() {
  open();
  {
    const std::lock_guard lock{m_mutex};
    m_is_stopping = true;
  }
  m_wake.notify_one();
  m_watchdog.join();
}

bool stream_hold::is_possible() {
  const char* blocking = std::getenv("CUDA_LAUNCH_BLOCKING");
  return blocking == nullptr || std::strtol(blocking, nullptr, 10) == 0;
}

void stream_hold::set_release(std::int32_t value) {
  __atomic_store_n(&m_flags->release, value, __ATOMIC_SEQ_CST);
}

void stream_hold::close(cudaStream_t stream, double hold_timeout, double device_timeout) {
  {
    // Armed before the launch, which a debugger or profiler may make wait.
    const std::lock_guard lock{m_mutex};
    m_flags->timed_out = 0;
    set_release(0);
    m_was_forced = false;
    m_timeout = hold_timeout;
    m_closed_at = clock::now();
  }
  launch_hold(stream, &m_flags->release, &m_flags->timed_out, device_timeout);
}

void stream_hold::open() noexcept {
  const std::lock_guard lock{m_mutex};
  set_release(1);
  m_closed_at.reset();
}

bool stream_hold::was_forced() {
  const std::lock_guard lock{m_mutex};
  return m_was_forced || __atomic_load_n(&m_flags->timed_out, __ATOMIC_SEQ_CST) != 0;
}

void stream_hold::load_kernel(cudaStream_t stream) {
  open();
  launch_hold(stream, &m_flags->release, &m_flags->timed_out, 1);
}

// Polls, so that closing and opening a hold cost no system call.
void stream_hold::watch() {
  constexpr std::chrono::milliseconds period{20};
  std::unique_lock lock{m_mutex};
  while (!m_wake.wait_for(lock, period, [this] { return m_is_stopping; })) {
    if (m_closed_at && clock::now() - *m_closed_at > std::chrono::duration<double>{m_timeout}) {
      set_release(1);
      m_was_forced = true;
      m_closed_at.reset();
    }
  }
}

}  // namespace nvbench::internal
