#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

/// Small kernels for examples, and for checking a timer against a known time.
namespace nvbench {

/// Spins for `seconds` by the device's own clock. A template, so that many files may include it.
template <typename = void>
__global__ void sleep_kernel(double seconds) {
  std::uint64_t start = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  const auto duration = static_cast<std::uint64_t>(seconds * 1e9);
  // NOLINTNEXTLINE(bugprone-infinite-loop): the asm updates `now`.
  for (std::uint64_t now = start; now - start < duration;) {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  }
}

template <typename T, typename U>
__global__ void copy_kernel(const T* in, U* out, std::size_t n) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) {
    out[i] = static_cast<U>(in[i]);
  }
}

template <typename T, typename U>
__global__ void mod2_kernel(const T* in, U* out, std::size_t n) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) {
    out[i] = static_cast<U>(in[i] % 2);
  }
}

}  // namespace nvbench
