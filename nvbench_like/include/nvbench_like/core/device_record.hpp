#pragma once

#include <cstdint>
#include <string>

namespace nvbench::internal {

/// What reports say of a GPU. Members are named as in the JSON; clocks are hertz, sizes bytes.
struct device_record {
  int id = 0;
  std::string name;
  int sm_version = 0;  ///< 900 for compute capability 9.0.
  int ptx_version = 0;
  std::int64_t sm_default_clock_rate = 0;
  int number_of_sms = 0;
  int max_blocks_per_sm = 0;
  int max_threads_per_sm = 0;
  int max_threads_per_block = 0;
  int registers_per_sm = 0;
  int registers_per_block = 0;
  std::int64_t global_memory_size = 0;
  std::int64_t global_memory_bus_peak_clock_rate = 0;
  int global_memory_bus_width = 0;               ///< Bits.
  std::int64_t global_memory_bus_bandwidth = 0;  ///< 0 if it is unknown.
  std::int64_t l2_cache_size = 0;
  std::int64_t shared_memory_per_sm = 0;
  std::int64_t shared_memory_per_block = 0;
  bool ecc_state = false;

  std::string uuid;  ///< 8-4-4-4-12 hex digits, with no prefix. Not in reports.
};

}  // namespace nvbench::internal
