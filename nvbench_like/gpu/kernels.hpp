#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

/// Queues the library's own three kernels. A refused launch throws cuda_error.
namespace nvbench::internal {

/// Spins until `*release` is not 0. After `timeout_seconds`, if that is positive, it sets
/// `*timed_out` and ends.
void launch_hold(cudaStream_t stream, std::int32_t* release, std::int32_t* timed_out,
                 double timeout_seconds);

struct clock_reading {
  std::uint64_t nanoseconds;
  std::uint64_t cycles;
};

void launch_clock_reading(cudaStream_t stream, clock_reading* into);

/// Reads `bytes` of zeros through L2.
void launch_eviction(cudaStream_t stream, void* buffer, std::size_t bytes, int number_of_sms);

bool is_own_kernel(std::string_view demangled_name);
bool is_clock_reading(std::string_view demangled_name);

}  // namespace nvbench::internal
