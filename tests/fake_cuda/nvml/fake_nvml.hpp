#pragma once

#include <string>
#include <vector>

namespace fake_cuda {

/// Controls the fake NVML for one test, alike for all devices. Create it after the fake_gpu; its
/// construction and each reset of the runtime restore the defaults.
class fake_nvml {
public:
  fake_nvml();

  /// Default: those of the device's model, with the first following fake_gpu::throttle.
  fake_nvml& clocks(unsigned sm_megahertz, unsigned memory_megahertz);
  fake_nvml& temperature(unsigned celsius);  ///< Default: 40.
  /// Default: the power cap (0x4) while fake_gpu::throttle slows the device, else none.
  fake_nvml& throttle_reasons(unsigned long long bits);
  fake_nvml& processes(unsigned count);  ///< With this one. Default: 1.
  /// The ids in the lists of compute, graphics and MPS processes.
  fake_nvml& processes(std::vector<unsigned> compute, std::vector<unsigned> graphics,
                       std::vector<unsigned> mps);

  /// Set it before the fake's clock moves. Default: 400 W while busy and 100 W while idle. The
  /// energy counter moves every 100 ms of that clock, which reading it does not advance.
  fake_nvml& power(double busy_watts, double idle_watts);

  /// Makes the UUIDs that CUDA reports those of MIG instances, which have no sensors of their own.
  /// Only their handles then give processes.
  fake_nvml& mig();

  /// `function` returns this nvmlReturn_t and does nothing.
  fake_nvml& refuse(const std::string& function, int code);

  /// Changes of settings, with NVML's index: "0: persistence 1", "0: lock 1980 1980",
  /// "0: lock tdp tdp", "0: unlock".
  std::vector<std::string> commands() const;
};

}  // namespace fake_cuda

using fake_cuda::fake_nvml;
