#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <string_view>
#include <vector>

#include "nvbench_like/core/device_record.hpp"

#pragma GCC visibility push(default)
namespace nvbench {

/// A cheap handle to one GPU. Clocks are hertz and sizes bytes.
struct device_info {
  struct memory_info {
    std::size_t bytes_free;
    std::size_t bytes_total;
  };

  /// Throws std::runtime_error if there is no such device.
  explicit device_info(int id);

  [[nodiscard]] int get_id() const { return m_record->id; }
  [[nodiscard]] std::string_view get_name() const { return m_record->name; }
  [[nodiscard]] int get_sm_version() const { return m_record->sm_version; }
  [[nodiscard]] int get_ptx_version() const { return m_record->ptx_version; }
  [[nodiscard]] int get_number_of_sms() const { return m_record->number_of_sms; }
  [[nodiscard]] int get_max_blocks_per_sm() const { return m_record->max_blocks_per_sm; }
  [[nodiscard]] int get_max_threads_per_sm() const { return m_record->max_threads_per_sm; }
  [[nodiscard]] int get_max_threads_per_block() const { return m_record->max_threads_per_block; }
  [[nodiscard]] int get_registers_per_sm() const { return m_record->registers_per_sm; }
  [[nodiscard]] int get_registers_per_block() const { return m_record->registers_per_block; }
  [[nodiscard]] int get_global_memory_bus_width() const {
    return m_record->global_memory_bus_width;
  }
  [[nodiscard]] bool get_ecc_state() const { return m_record->ecc_state; }
  [[nodiscard]] std::size_t get_sm_default_clock_rate() const;
  [[nodiscard]] std::size_t get_global_memory_size() const;
  [[nodiscard]] std::size_t get_global_memory_bus_peak_clock_rate() const;
  /// Bytes a second.
  [[nodiscard]] std::size_t get_global_memory_bus_bandwidth() const;
  [[nodiscard]] std::size_t get_l2_cache_size() const;
  [[nodiscard]] std::size_t get_shared_memory_per_sm() const;
  [[nodiscard]] std::size_t get_shared_memory_per_block() const;
  [[nodiscard]] const cudaDeviceProp& get_cuda_device_prop() const;
  [[nodiscard]] memory_info get_global_memory_usage() const;

  /// Whether it is this thread's current device.
  [[nodiscard]] bool is_active() const;
  void set_active() const;

  bool operator==(const device_info& other) const { return get_id() == other.get_id(); }
  bool operator!=(const device_info& other) const { return !(*this == other); }

private:
  const internal::device_record* m_record;
};

/// The visible GPUs. Asking for them is what starts CUDA; without a driver there are none.
struct device_manager {
  static device_manager& get();

  [[nodiscard]] const std::vector<device_info>& get_devices() const { return m_devices; }
  [[nodiscard]] const device_info& get_device(int id) const;
  [[nodiscard]] int get_number_of_devices() const { return static_cast<int>(m_devices.size()); }

private:
  device_manager();

  std::vector<device_info> m_devices;
};

}  // namespace nvbench
#pragma GCC visibility pop
