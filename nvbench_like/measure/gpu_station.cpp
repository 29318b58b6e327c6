#include "nvbench_like/measure/gpu_station.hpp"

#include <vector>

#include "nvbench_like/gpu/cuda_stream.hpp"
#include "nvbench_like/measure/cpu_timer.hpp"
#include "nvbench_like/stats/estimate.hpp"

namespace nvbench::internal {

gpu_station::gpu_station(const device_record& device) : flush{device}, m_device{device} {}

const gpu_monitor& gpu_station::monitor() {
  return m_monitor ? *m_monitor : m_monitor.emplace(m_device);
}

void gpu_station::warm_up() {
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

void gpu_station::raise_clock(cudaStream_t stream) {
  constexpr double longest = 0.5;
  constexpr double longest_without_rise = 0.1;
  constexpr int flushes_per_reading = 8;
  const double full_speed = 0.97 * static_cast<double>(m_device.sm_default_clock_rate);

  const int64_t began = host_nanoseconds();
  int64_t last_rise = began;
  double fastest = 0;
  while (fastest < full_speed && host_seconds_since(last_rise) < longest_without_rise &&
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

double gpu_station::time_nothing(cudaStream_t stream) {
  constexpr std::size_t wanted = 24;
  constexpr double patience = 0.25;
  std::vector<double> readings;
  do {
    hold.close(stream, patience, 4 * patience);
    start.record(stream);
    stop.record(stream);
    hold.open();
    synchronize_stream(stream);
    readings.push_back(stop.seconds_since(start));
  } while (readings.size() < wanted && !hold.was_forced());
  return hold.was_forced() ? 0 : typical_of(readings).typical;
}

}  // namespace nvbench::internal
