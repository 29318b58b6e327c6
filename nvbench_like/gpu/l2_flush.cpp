#include "nvbench_like/gpu/l2_flush.hpp"

#include <algorithm>

#include "nvbench_like/gpu/cuda_error.hpp"
#include "nvbench_like/gpu/kernels.hpp"

namespace nvbench::internal {
namespace {

// Replacement is not strictly least-recently-used, so reading the cache's size once may not do.
constexpr std::size_t cache_sizes_read = 2;

}  // namespace

l2_flush::l2_flush(const device_record& device)
    : m_cache_bytes{static_cast<std::size_t>(std::max<int64_t>(device.l2_cache_size, 1024))},
      m_number_of_sms{device.number_of_sms},
      m_buffer{allocate_on_device(cache_sizes_read * m_cache_bytes)} {}

void l2_flush::by_reading(cudaStream_t stream) const {
  launch_eviction(stream, m_buffer.get(), cache_sizes_read * m_cache_bytes, m_number_of_sms);
}

void l2_flush::by_writing(cudaStream_t stream) const {
  check(cudaMemsetAsync(m_buffer.get(), 0, m_cache_bytes, stream), "flushing L2");
}

}  // namespace nvbench::internal
