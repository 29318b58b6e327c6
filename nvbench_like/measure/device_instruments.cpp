#include "nvbench_like/measure/device_instruments.hpp"

#include <algorithm>
#include <vector>

#include "nvbench_like/core/cpu_timer.hpp"
#include "nvbench_like/gpu/cuda_stream.hpp"
#include "nvbench_like/gpu/discovery.hpp"
#include "nvbench_like/stats/estimate.hpp"
#include "nvbench_like/stats/series.hpp"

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
  if (stream_hold::is_possible()) {
    time_nothing(stream);
  }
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

double device_instruments::time_until_idle(cudaStream_t stream, event& end) {
  m_mark.record(stream);
  m_mark.wait();
  synchronize_all_devices();
  end.record(stream);
  end.wait();
  return end.seconds_since(m_mark);
}

look device_instruments::look_for_work(cudaStream_t stream, double least_margin) {
  const double first = time_until_idle(stream, all_idle) - m_first_wait_extra;
  const double second = time_until_idle(stream, m_second_idle);
  return {first - second, std::max(least_margin, std::min(first, second) / 2)};
}

void device_instruments::time_nothing(cudaStream_t stream) {
  constexpr std::size_t wanted = 24;
  constexpr double hold_timeout = 0.25;
  std::vector<double> readings;
  std::vector<double> extras;
  do {
    hold.close(stream, hold_timeout, 4 * hold_timeout);
    start.record(stream);
    stop.record(stream);
    hold.open();
    synchronize_stream(stream);
    readings.push_back(stop.seconds_since(start));
    const double first_wait = time_until_idle(stream, all_idle);
    extras.push_back(first_wait - time_until_idle(stream, m_second_idle));
  } while (readings.size() < wanted && !hold.was_forced());
  m_empty_time = hold.was_forced() ? 0 : typical_of(readings).typical;
  m_first_wait_extra = std::max(median_of(extras), 0.0);
}

}  // namespace nvbench::internal
