#include "nvbench_like/gpu/cuda_error.hpp"

#include <fmt/format.h>

#include "nvbench_like/gpu/cuda_call.hpp"

namespace nvbench::internal {

cuda_error::cuda_error(cudaError_t status, const std::string& what)
    : std::runtime_error{fmt::format("{} ({}) in {}", cudaGetErrorName(status),
                                     cudaGetErrorString(status), what)} {}

bool tolerate(cudaError_t status) noexcept {
  if (status != cudaSuccess) {
    cudaGetLastError();
  }
  return status == cudaSuccess;
}

void check(cudaError_t status, const char* what) {
  if (!tolerate(status)) {
    throw cuda_error{status, what};
  }
}

void fail_user_call(cudaError_t status, const char* call, const char* file, int line) {
  throw cuda_error{status, fmt::format("{} at {}:{}", call, file, line)};
}

}  // namespace nvbench::internal
