#pragma once

// What the fake CUPTI and NVML libraries see of the fake runtime. Times are nanoseconds since the
// last reset, so they start at zero.

#include <cuda_runtime_api.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "fake_cuda/device_model.hpp"

namespace fake_cuda {

enum class activity_kind { kernel, copy, memset, allocation };

/// A finished piece of device work, or an allocation.
struct activity {
  activity_kind kind = activity_kind::kernel;
  const char* name = "";  ///< A kernel's mangled name; lives as long as the process.
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  int device = 0;  ///< As CUDA numbers it.
  std::uint32_t stream = 0;
  dim3 grid;
  dim3 block;
  int registers = 0;
  std::size_t dynamic_shared_bytes = 0;
  std::size_t bytes = 0;                         ///< Copied, set, or read by evict_l2.
  cudaMemcpyKind direction = cudaMemcpyDefault;  ///< Of a copy, and then never the default.
};

/// Each callback is optional. They run on any thread, inside the runtime's lock: they may use this
/// header, but must not call CUDA. Do not hold a lock that they take while you use this header.
struct observer {
  /// In order of end time, and before any wait for that work returns.
  std::function<void(const activity&)> on_finished;

  /// A fake_gpu was created or destroyed.
  std::function<void()> on_reset;
};

/// Observes for as long as it lives, across resets.
class subscription {
public:
  explicit subscription(observer callbacks);
  ~subscription();
  subscription(const subscription&) = delete;
  subscription& operator=(const subscription&) = delete;

private:
  observer m_callbacks;
};

/// Lengthens each kernel launched from now on, as tracing does. A reset sets it to zero.
void set_tracing_cost(std::chrono::nanoseconds per_kernel);

/// The calling thread's current device, as CUDA numbers it.
int current_device();

driver_state current_driver();

struct device_status {
  device_model model;
  int cuda_index;         ///< -1 where CUDA_VISIBLE_DEVICES hides it.
  std::string uuid_text;  ///< "GPU-" and 8-4-4-4-12 hex digits.
  std::uint64_t now_ns;
  std::uint64_t busy_ns;  ///< Time so far with a kernel, copy or memset running.
  double speed;           ///< The clock as a share of model.clock_khz; below 1 when throttled.
};

/// Every device of the machine, hidden ones too, in NVML's order. Finishes the work that is due.
std::vector<device_status> device_statuses();

}  // namespace fake_cuda
