#pragma once

#include <optional>
#include <string>

#include "nvbench_like/core/device_record.hpp"
#include "nvbench_like/core/request.hpp"

namespace nvbench::internal {

/// A GPU at one moment. What it does not report is absent.
struct gpu_conditions {
  std::optional<double> sm_clock;  ///< Hertz, as is the next.
  std::optional<double> memory_clock;
  std::optional<double> temperature;  ///< Degrees Celsius.
  /// Why the clock is held down, such as "power cap, thermal"; empty if it is not, or only idle.
  std::string throttle_reasons;
  bool knows_reasons = false;
};

/// One GPU as NVML sees it. Where NVML does not load, it reports nothing and never throws.
class gpu_monitor {
public:
  explicit gpu_monitor(const device_record& device);

  [[nodiscard]] gpu_conditions conditions() const;
  /// Compute, graphics and MPS processes besides this one, on this GPU or MIG instance. Absent if
  /// they cannot be seen. This process must have a context there.
  [[nodiscard]] std::optional<int> other_processes() const;
  [[nodiscard]] bool is_mig_instance() const { return m_instance != m_handle; }
  /// Joules since the driver was loaded. The counter moves about ten times a second.
  [[nodiscard]] std::optional<double> energy() const;

private:
  void* m_handle = nullptr;
  void* m_instance = nullptr;
};

/// Changes a setting of the GPU that outlives the process, and says what it did. Throws
/// unavailable_error, with the remedy, if NVML is missing or refuses.
std::string control_device(const device_record& device, device_command::operation what);

}  // namespace nvbench::internal
