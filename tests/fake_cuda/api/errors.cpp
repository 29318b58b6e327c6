#include "fake_cuda/api/entry.hpp"

using namespace fake_cuda::internal;

namespace {

struct error_text {
  cudaError_t error;
  const char* name;
  const char* description;
};

/// The errors that the fake gives or a test injects, as the real runtime words them.
#define FAKE_CUDA_ERROR(error, description) \
  error_text { error, #error, description }
constexpr error_text error_texts[] = {
    FAKE_CUDA_ERROR(cudaSuccess, "no error"),
    FAKE_CUDA_ERROR(cudaErrorInvalidValue, "invalid argument"),
    FAKE_CUDA_ERROR(cudaErrorMemoryAllocation, "out of memory"),
    FAKE_CUDA_ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    FAKE_CUDA_ERROR(cudaErrorStubLibrary, "CUDA driver is a stub library"),
    FAKE_CUDA_ERROR(cudaErrorInsufficientDriver,
                    "CUDA driver version is insufficient for CUDA runtime version"),
    FAKE_CUDA_ERROR(cudaErrorMissingConfiguration, "__global__ function call is not configured"),
    FAKE_CUDA_ERROR(cudaErrorInvalidDeviceFunction, "invalid device function"),
    FAKE_CUDA_ERROR(cudaErrorNoDevice, "no CUDA-capable device is detected"),
    FAKE_CUDA_ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
    FAKE_CUDA_ERROR(cudaErrorUnsupportedLimit, "limit is not supported on this architecture"),
    FAKE_CUDA_ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    FAKE_CUDA_ERROR(cudaErrorIllegalState,
                    "the operation cannot be performed in the present state"),
    FAKE_CUDA_ERROR(cudaErrorNotReady, "device not ready"),
    FAKE_CUDA_ERROR(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
    FAKE_CUDA_ERROR(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
    FAKE_CUDA_ERROR(cudaErrorAssert, "device-side assert triggered"),
    FAKE_CUDA_ERROR(cudaErrorStreamCaptureUnsupported,
                    "operation not permitted when stream is capturing"),
    FAKE_CUDA_ERROR(cudaErrorStreamCaptureInvalidated,
                    "operation failed due to a previous error during capture"),
    FAKE_CUDA_ERROR(cudaErrorStreamCaptureMerge,
                    "operation would result in a merge of separate capture sequences"),
    FAKE_CUDA_ERROR(cudaErrorStreamCaptureUnmatched,
                    "capture was not ended in the same stream as it began"),
    FAKE_CUDA_ERROR(cudaErrorStreamCaptureUnjoined, "capturing stream has unjoined work"),
    FAKE_CUDA_ERROR(cudaErrorStreamCaptureIsolation,
                    "dependency created on uncaptured work in another stream"),
    FAKE_CUDA_ERROR(cudaErrorStreamCaptureImplicit,
                    "operation would make the legacy stream depend on a capturing blocking stream"),
    FAKE_CUDA_ERROR(cudaErrorCapturedEvent,
                    "operation not permitted on an event last recorded in a capturing stream"),
    FAKE_CUDA_ERROR(cudaErrorStreamCaptureWrongThread,
                    "attempt to terminate a thread-local capture sequence from another thread"),
    FAKE_CUDA_ERROR(cudaErrorUnknown, "unknown error"),
};
#undef FAKE_CUDA_ERROR

error_text text_of(cudaError_t error) {
  for (const auto& text : error_texts) {
    if (text.error == error) {
      return text;
    }
  }
  return {error, "unrecognized error code", "unrecognized error code"};
}

/// A failed start-up cannot be cleared. A fault can, and comes back with the next call for work.
cudaError_t read_last_error(const char* function, bool clears) {
  const auto result = enter({function, needs::driver}, [](runtime& cuda) {
    const auto error = cuda.this_thread().last_error;
    require(error == cudaSuccess, error);
  });
  if (clears && result != cudaSuccess) {
    locked_runtime()->this_thread().last_error = cudaSuccess;
  }
  return result;
}

}  // namespace

const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }

const char* cudaGetErrorString(cudaError_t error) { return text_of(error).description; }

cudaError_t cudaGetLastError() { return read_last_error(__func__, true); }

cudaError_t cudaPeekAtLastError() { return read_last_error(__func__, false); }
