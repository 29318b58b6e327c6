// The driver's functions that the product asks the runtime for.

#include <cuda.h>

#include "fake_cuda/api/entry.hpp"

using namespace fake_cuda::internal;

namespace {

CUresult device_of_ordinal(CUdevice* device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}

/// A device counts as started once it has had a launch.
CUresult primary_context_state(CUdevice device, unsigned* flags, int* is_active) {
  *flags = 0;
  *is_active = locked_runtime {
    } -> device_at(device).launches > 0 ? 1 : 0;
  return CUDA_SUCCESS;
}

}  // namespace

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** address, unsigned /*version*/,
                                             unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* /*status*/) {
#else
cudaError_t cudaGetDriverEntryPoint(const char* name, void** address, unsigned long long /*flags*/,
                                    cudaDriverEntryPointQueryResult* /*status*/) {
#endif
  const std::string wanted = name;
  *address = wanted == "cuDeviceGet" ? reinterpret_cast<void*>(device_of_ordinal)
             : wanted == "cuDevicePrimaryCtxGetState"
                 ? reinterpret_cast<void*>(primary_context_state)
                 : nullptr;
  return cudaSuccess;
}
