#include "nvbench_like/gpu/kernels.hpp"

#include "nvbench_like/gpu/cuda_error.hpp"

namespace nvbench::internal {

__device__ inline std::uint64_t global_nanoseconds() {
  std::uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void hold_stream(volatile std::int32_t* release, volatile std::int32_t* timed_out,
                            double timeout_seconds) {
  const std::uint64_t start = global_nanoseconds();
  while (*release == 0) {
    const auto waited = static_cast<double>(global_nanoseconds() - start);
    if (timeout_seconds > 0 && waited > timeout_seconds * 1e9) {
      *timed_out = 1;
      return;
    }
  }
}

__global__ void read_clocks(std::uint64_t* nanoseconds, std::uint64_t* cycles) {
  const std::uint64_t now = global_nanoseconds();
  *cycles = static_cast<std::uint64_t>(clock64());
  *nanoseconds = now;
}

__global__ void evict_l2(const void* buffer, std::size_t bytes, unsigned* never_written) {
  const auto* words = static_cast<const uint4*>(buffer);
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  unsigned seen = 0;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
       i < bytes / sizeof(uint4); i += stride) {
    const uint4 word = words[i];
    seen |= word.x | word.y | word.z | word.w;
  }
  // The buffer is all zeros. The compiler cannot know that, so it keeps the loads.
  if (seen != 0) {
    *never_written = seen;
  }
}

namespace {

// Unlike <<<>>> this returns its own status, and leaves the last error of the user's launch alone.
template <typename... Parameters>
void launch_own(void (*kernel)(Parameters...), int blocks, int threads, cudaStream_t stream,
                Parameters... arguments) {
  void* addresses[] = {static_cast<void*>(&arguments)...};
  check(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), dim3(blocks), dim3(threads),
                         addresses, 0, stream),
        "launching a timing kernel");
}

}  // namespace

void launch_hold(cudaStream_t stream, std::int32_t* release, std::int32_t* timed_out,
                 double timeout_seconds) {
  using flag = volatile std::int32_t*;
  launch_own(hold_stream, 1, 1, stream, flag{release}, flag{timed_out}, timeout_seconds);
}

void launch_clock_reading(cudaStream_t stream, clock_reading* into) {
  launch_own(read_clocks, 1, 1, stream, &into->nanoseconds, &into->cycles);
}

void launch_eviction(cudaStream_t stream, void* buffer, std::size_t bytes, int number_of_sms) {
  launch_own(evict_l2, 8 * number_of_sms, 256, stream, static_cast<const void*>(buffer), bytes,
             static_cast<unsigned*>(buffer));
}

bool is_own_kernel(std::string_view demangled_name) {
  return demangled_name.rfind("nvbench::internal::", 0) == 0;
}

bool is_clock_reading(std::string_view demangled_name) {
  return demangled_name.rfind("nvbench::internal::read_clocks", 0) == 0;
}

}  // namespace nvbench::internal
