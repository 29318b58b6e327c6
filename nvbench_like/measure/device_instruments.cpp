#include "nvbench_like/measure/device_instruments.hpp"

#include <vector>

#include "nvbench_like/core/cpu_timer.hpp"
#include "nvbench_like/gpu/cuda_stream.hpp"
#include "nvbench_like/stats/estimate.hpp"

namespace nvbench::internal {

device_instruments::device_instruments(const device_record& device)
    : flush{device}, m_device{device} {}

const gpu_monitor& device_instruments::monitor() {
  return m_monitor ? *m_monitor : m_monitor.emplace(m_device);
}

void device_instruments::warm_up() {
  if (m_is_warm) {
    return;
  }
  const cuda_stream stream;
  hold.load_kernel(stream);
  flush.by_writing(stream);
  raise_clock(stream);
  m_empty_time = time_nothing(stream);
  m_is_warm = true;
}

void device_instruments::raise_clock(cudaStream_t stream) {
  constexpr double longest = 0.5;
  constexpr double longest_without_rise = 0.1;
  constexpr int flushes_per_reading = 8;

  const int64_t began = host_nanoseconds();
  int64_t last_rise = began;
  double fastest = 0;
  while (fastest < 0.97 * full_speed() && host_seconds_since(last_rise) < longest_without_rise &&
         host_seconds_since(began) < longest) {
    clock.start(stream);
    for (int i = 0; i < flushes_per_reading; ++i) {
      flush.by_reading(stream);
    }
    clock.stop(stream);
    synchronize_stream(stream);
    if (clock.hertz() > 1.01 * fastest) {
      fastest = clock.hertz();
      last_rise = host_nanoseconds();
    }
  }
}

double device_instruments::time_nothing(cudaStream_t stream) {
  constexpr std::size_t wanted = 24;
  constexpr double hold_timeout = 0.25;
  std::vector<double> readings;
  do {
    hold.close(stream, hold_timeout, 4 * hold_timeout);
    start.record(stream);
    stop.record(stream);
    hold.open();
    synchronize_stream(stream);
    readings.push_back(stop.seconds_since(start));
  } while (readings.size() < wanted && !hold.was_forced());
  return hold.was_forced() ? 0 : typical_of(readings).typical;
}

}  // namespace nvbench::internal
