#include "nvbench_like/gpu/device_info.hpp"

#include <fmt/format.h>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/gpu/cuda_error.hpp"
#include "nvbench_like/gpu/discovery.hpp"
#include "nvbench_like/gpu/runtime.hpp"

namespace nvbench {
namespace {

std::size_t position_of(int id) {
  const auto& found = internal::discover_gpus();
  if (id < 0 || static_cast<std::size_t>(id) >= found.records.size()) {
    throw internal::usage_error{fmt::format(
        "there is no device {}: {}", id,
        found.records.empty() ? found.problem : fmt::format("{} visible", found.records.size()))};
  }
  return static_cast<std::size_t>(id);
}

}  // namespace

device_info::device_info(int id) : m_record{&internal::discover_gpus().records[position_of(id)]} {}

std::size_t device_info::get_sm_default_clock_rate() const {
  return m_record->sm_default_clock_rate;
}

std::size_t device_info::get_global_memory_size() const { return m_record->global_memory_size; }

std::size_t device_info::get_global_memory_bus_peak_clock_rate() const {
  return m_record->global_memory_bus_peak_clock_rate;
}

std::size_t device_info::get_global_memory_bus_bandwidth() const {
  // Also for an integrated GPU, whose record has none: benchmarks divide by this.
  return 2 * get_global_memory_bus_peak_clock_rate() * m_record->global_memory_bus_width / 8;
}

std::size_t device_info::get_l2_cache_size() const { return m_record->l2_cache_size; }

std::size_t device_info::get_shared_memory_per_sm() const { return m_record->shared_memory_per_sm; }

std::size_t device_info::get_shared_memory_per_block() const {
  return m_record->shared_memory_per_block;
}

const cudaDeviceProp& device_info::get_cuda_device_prop() const {
  return internal::discover_gpus().properties[position_of(get_id())];
}

device_info::memory_info device_info::get_global_memory_usage() const {
  const internal::device_scope scope{get_id()};
  memory_info usage{};
  internal::check(cudaMemGetInfo(&usage.bytes_free, &usage.bytes_total), "cudaMemGetInfo");
  return usage;
}

bool device_info::is_active() const { return internal::current_device() == get_id(); }

void device_info::set_active() const { internal::select_device(get_id()); }

device_manager::device_manager() {
  for (const auto& record : internal::discover_gpus().records) {
    m_devices.emplace_back(record.id);
  }
}

device_manager& device_manager::get() {
  static device_manager manager;
  return manager;
}

const device_info& device_manager::get_device(int id) const { return m_devices[position_of(id)]; }

}  // namespace nvbench
