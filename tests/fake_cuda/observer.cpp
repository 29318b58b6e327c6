#include "fake_cuda/observer.hpp"

#include <algorithm>

#include "fake_cuda/runtime/runtime.hpp"

namespace fake_cuda {

using internal::locked_runtime;

subscription::subscription(observer callbacks) : m_callbacks{std::move(callbacks)} {
  locked_runtime(locked_runtime::unconfigured{})->observers.push_back(&m_callbacks);
}

subscription::~subscription() {
  const locked_runtime cuda{locked_runtime::unconfigured{}};
  cuda->observers.erase(std::find(cuda->observers.begin(), cuda->observers.end(), &m_callbacks));
}

void set_tracing_cost(std::chrono::nanoseconds per_kernel) {
  locked_runtime()->config.tracing_cost = per_kernel;
}

int current_device() { return locked_runtime()->this_thread().device; }

driver_state current_driver() { return locked_runtime()->config.driver; }

std::vector<device_status> device_statuses() {
  const locked_runtime cuda;
  cuda->timeline.settle();
  const auto now = cuda->timeline.time();
  std::vector<device_status> statuses;
  for (const auto& model : cuda->config.models) {
    const int slot = static_cast<int>(statuses.size());
    statuses.push_back(
        {model, -1, internal::uuid_text_of(slot), static_cast<std::uint64_t>(now.count()), 0, 1});
  }
  for (int index = 0; index < static_cast<int>(cuda->devices.size()); ++index) {
    const auto& gpu = cuda->devices[index];
    auto& status = statuses[gpu.slot];
    status.cuda_index = index;
    status.busy_ns = gpu.meter.busy_time(now).count();
    status.speed = gpu.meter.speed();
  }
  return statuses;
}

}  // namespace fake_cuda
