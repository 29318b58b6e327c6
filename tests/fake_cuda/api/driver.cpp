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

/// A context is only an address. Any other address stands for one of the user's.
CUcontext primary_context(int device) {
  static std::array<char, 64> contexts;
  return reinterpret_cast<CUcontext>(&contexts.at(device));
}

CUresult get_context(CUcontext* context) {
  const locked_runtime cuda;
  const thread_state& thread = cuda->this_thread();
  *context = thread.own_context != nullptr ? static_cast<CUcontext>(thread.own_context)
                                           : primary_context(thread.device);
  return CUDA_SUCCESS;
}

CUresult set_context(CUcontext context) {
  const locked_runtime cuda;
  thread_state& thread = cuda->this_thread();
  thread.own_context = context == primary_context(thread.device) ? nullptr : context;
  return CUDA_SUCCESS;
}

CUresult create_context(CUcontext* context, unsigned /*flags*/, CUdevice /*device*/) {
  static char only_one = 0;
  *context = reinterpret_cast<CUcontext>(&only_one);
  return set_context(*context);
}

CUresult make_context_wait(CUcontext /*context*/, CUevent awaited) {
  const cudaError_t last_error = locked_runtime {
    } -> this_thread().last_error;
  const cudaError_t status = enter({"cuCtxWaitEvent"}, [&](runtime& cuda) {
    cuda.current_device().awaited_by_all = cuda.events.at(awaited)->recorded;
  });
  locked_runtime {
    } -> this_thread().last_error = last_error;  // The driver leaves the runtime's alone.
  return status == cudaSuccess ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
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
  const std::map<std::string, void*> functions{
      {"cuDeviceGet", reinterpret_cast<void*>(device_of_ordinal)},
      {"cuDevicePrimaryCtxGetState", reinterpret_cast<void*>(primary_context_state)},
      {"cuCtxCreate", reinterpret_cast<void*>(create_context)},
      {"cuCtxGetCurrent", reinterpret_cast<void*>(get_context)},
      {"cuCtxSetCurrent", reinterpret_cast<void*>(set_context)},
      {"cuCtxWaitEvent", reinterpret_cast<void*>(make_context_wait)}};
  const auto found = functions.find(name);
  *address = found != functions.end() ? found->second : nullptr;
  return cudaSuccess;
}
