#include "nvbench_like/gpu/driver.hpp"

#include <cuda.h>

#include "nvbench_like/gpu/cuda_error.hpp"

namespace nvbench::internal {
namespace {

/// Null if the driver lacks it.
template <typename Function>
Function* driver_function(const char* name, [[maybe_unused]] unsigned cuda_version = 12000) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  tolerate(cudaGetDriverEntryPointByVersion(name, &address, cuda_version, cudaEnableDefault));
#else
  tolerate(cudaGetDriverEntryPoint(name, &address, cudaEnableDefault));
#endif
  return reinterpret_cast<Function*>(address);
}

}  // namespace

CUcontext current_context() {
  static auto* const get = driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  CUcontext context = nullptr;
  return get != nullptr && get(&context) == CUDA_SUCCESS ? context : nullptr;
}

bool has_context(int id) {
  static auto* const get_device = driver_function<decltype(cuDeviceGet)>("cuDeviceGet");
  static auto* const get_state =
      driver_function<decltype(cuDevicePrimaryCtxGetState)>("cuDevicePrimaryCtxGetState");
  CUdevice device = 0;
  unsigned flags = 0;
  int is_active = 0;
  return get_device != nullptr && get_state != nullptr && get_device(&device, id) == CUDA_SUCCESS &&
         get_state(device, &flags, &is_active) == CUDA_SUCCESS && is_active != 0;
}

bool context_gate::is_possible(cudaStream_t idle_stream) {
  if (!m_is_possible) {
    cudaEvent_t made = nullptr;
    check(cudaEventCreateWithFlags(&made, cudaEventDisableTiming), "cudaEventCreateWithFlags");
    m_event.reset(made);
    m_is_possible = try_close_behind(idle_stream);
  }
  return *m_is_possible;
}

void context_gate::close_behind(cudaStream_t stream) {
  // It fails while another thread captures a graph. The round then holds only the timed stream.
  try_close_behind(stream);
}

bool context_gate::try_close_behind(cudaStream_t stream) {
  static auto* const wait = driver_function<CUresult(CUcontext, CUevent)>("cuCtxWaitEvent", 12050);
  check(cudaEventRecord(m_event.get(), stream), "cudaEventRecord");
  return wait != nullptr && wait(current_context(), m_event.get()) == CUDA_SUCCESS;
}

context_mark::context_mark() noexcept {
  CUcontext context = current_context();
  // The primary context is the one that cudaSetDevice leaves current.
  if (context != nullptr && tolerate(cudaGetDevice(&m_device)) &&
      tolerate(cudaSetDevice(m_device)) && current_context() != context) {
    m_context = context;
    restore();
  }
}

void context_mark::restore() const noexcept {
  int device = 0;
  if (m_context != nullptr && tolerate(cudaGetDevice(&device)) && device == m_device) {
    static auto* const set = driver_function<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
    set(m_context);
  }
}

}  // namespace nvbench::internal
