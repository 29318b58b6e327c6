#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

#pragma GCC visibility push(default)
namespace nvbench::internal {

[[noreturn]] void fail_user_call(cudaError_t status, const char* call, const char* file, int line);

/// Inline, because the error that a handler has dealt with must leave the caller's own runtime.
inline void check_user_call(cudaError_t status, const char* call, const char* file, int line) {
  if (status != cudaSuccess) {
    static_cast<void>(cudaGetLastError());
    fail_user_call(status, call, file, line);
  }
}

}  // namespace nvbench::internal
#pragma GCC visibility pop

/// Throws std::runtime_error, with the error's name and the place, if a CUDA runtime call fails.
#define NVBENCH_CUDA_CALL(...) \
  ::nvbench::internal::check_user_call((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

/// The same for destructors: prints the error and ends the process.
#define NVBENCH_CUDA_CALL_NOEXCEPT(...)                   \
  do {                                                    \
    try {                                                 \
      NVBENCH_CUDA_CALL(__VA_ARGS__);                     \
    } catch (const std::runtime_error& nvbench_error) {   \
      std::fprintf(stderr, "%s\n", nvbench_error.what()); \
      std::exit(EXIT_FAILURE);                            \
    }                                                     \
  } while (false)

/// The same as NVBENCH_CUDA_CALL for the driver API. The caller links CUDA::cuda_driver.
#define NVBENCH_DRIVER_API_CALL(...)                                                     \
  do {                                                                                   \
    if (const CUresult nvbench_status = (__VA_ARGS__); nvbench_status != CUDA_SUCCESS) { \
      const char* nvbench_name = nullptr;                                                \
      cuGetErrorName(nvbench_status, &nvbench_name);                                     \
      throw std::runtime_error{std::string{nvbench_name ? nvbench_name : "CUDA error"} + \
                               " in " #__VA_ARGS__};                                     \
    }                                                                                    \
  } while (false)
