#pragma once

#include <cstddef>
#include <string>

namespace fake_cuda {

/// What a fake device says of itself. The defaults resemble an H100 SXM.
struct device_model {
  std::string name = "Fake H100";
  int major = 9;
  int minor = 0;
  int multiprocessors = 132;
  std::size_t memory_bytes = std::size_t{80} << 30;
  int l2_bytes = 50 << 20;
  int clock_khz = 1'980'000;
  int memory_clock_khz = 2'619'000;
  int memory_bus_bits = 5120;
  bool is_integrated = false;
  int compute_mode = 0;  ///< In any but the default, cudaSetDevice finds the device unavailable.

  static device_model h100() { return {}; }

  static device_model a100() {
    return {"Fake A100", 8, 0, 108, std::size_t{40} << 30, 40 << 20, 1'410'000, 1'215'000, 5120};
  }

  /// Too old for persisting L2.
  static device_model t4() {
    return {"Fake T4", 7, 5, 40, std::size_t{16} << 30, 4 << 20, 1'590'000, 5'001'000, 256};
  }

  static device_model gb10() {
    return {"Fake GB10", 12,        1,         48,  std::size_t{120} << 30,
            24 << 20,    2'418'000, 8'533'000, 256, true};
  }

  static device_model in_compute_mode(int mode) {
    device_model model;
    model.compute_mode = mode;
    return model;
  }

  /// Peak memory bandwidth: two transfers a cycle.
  double bytes_per_second() const { return 2e3 * memory_clock_khz * memory_bus_bits / 8; }
};

/// How the runtime starts. `missing` and `old` both give cudaErrorInsufficientDriver, and differ in
/// cudaDriverGetVersion; `no_device` gives cudaErrorNoDevice.
enum class driver_state { ready, missing, old, no_device };

}  // namespace fake_cuda
