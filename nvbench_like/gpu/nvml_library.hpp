#pragma once

// The little of NVML that is used, declared by hand: its header is not part of every toolkit.

#include <string>

namespace nvbench::internal::nvml {

/// An nvmlReturn_t.
using status = int;
inline constexpr status success = 0;
inline constexpr status not_supported = 3;
inline constexpr status no_permission = 4;
inline constexpr status insufficient_size = 7;
inline constexpr status function_not_found = 13;

inline constexpr int sm_clock = 1;
inline constexpr int memory_clock = 2;
inline constexpr int die_sensor = 0;
/// Stands for the base clock where a frequency is expected.
inline constexpr unsigned tdp_clock = 0xffffff01;

struct process_info {
  unsigned pid;
  unsigned long long memory_bytes;
  unsigned gpu_instance;
  unsigned compute_instance;
};

/// Why NVML cannot be used, or nothing if it can. The first use of this header starts NVML.
const std::string& failure();

using untyped_function = void();

/// Null if NVML lacks the function or cannot be used.
untyped_function* find(const char* name);

/// The arguments must have exactly the types of NVML's parameters.
template <typename... Arguments>
status call(const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<status (*)(Arguments...)>(find(name));
  return function == nullptr ? function_not_found : function(arguments...);
}

std::string describe(status code);

/// The handle of the GPU or MIG instance with this UUID, or null.
void* find_instance(const std::string& uuid);

/// The same, but for a MIG instance that of its GPU.
void* find_device(const std::string& uuid);

}  // namespace nvbench::internal::nvml
