#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <vector>

#include "nvbench_like/core/device_record.hpp"

namespace nvbench::internal {

struct visible_gpus {
  std::vector<device_record> records;  ///< By id.
  std::vector<cudaDeviceProp> properties;
  std::string driver;   ///< Its CUDA version, such as "13.0"; empty without one.
  std::string problem;  ///< Why there is no GPU, if there is none.
};

/// Starts CUDA at the first call, but creates no context.
const visible_gpus& discover_gpus();

inline int count_gpus() { return static_cast<int>(discover_gpus().records.size()); }

/// What `discover_gpus` found, or nothing if it was never called.
const visible_gpus& gpus_discovered_so_far();

/// Waits for every GPU that this process has used. It starts none of the others.
void synchronize_all_devices();

/// Why a visible device refuses this process a context, or empty. It makes the device current.
std::string why_unavailable(int id);

/// Takes what one file of benchmarks was compiled for, as in __CUDA_ARCH_LIST__. A device's
/// `ptx_version` is the oldest code that any such file has to run on it.
void note_architectures(const std::vector<int>& architectures);

/// The version of the CUDA headers that the library was built with.
std::string toolkit_version();

}  // namespace nvbench::internal
