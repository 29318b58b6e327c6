#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "nvbench_like/gpu/device_info.hpp"

#pragma GCC visibility push(default)
namespace nvbench {

/// Owns or views a CUDA stream, and converts to it.
struct cuda_stream {
  /// A new blocking stream: work on stream 0 is ordered with it.
  cuda_stream();
  explicit cuda_stream(const std::optional<device_info>& device);
  cuda_stream(cudaStream_t stream, bool owning) : m_stream{stream}, m_is_owner{owning} {}
  cuda_stream(cuda_stream&& other) noexcept;
  cuda_stream& operator=(cuda_stream&& other) noexcept;
  ~cuda_stream();

  operator cudaStream_t() const { return m_stream; }
  [[nodiscard]] cudaStream_t get_stream() const { return m_stream; }

private:
  cudaStream_t m_stream = nullptr;
  bool m_is_owner = false;
};

inline cuda_stream make_cuda_stream_view(cudaStream_t stream) { return {stream, false}; }

}  // namespace nvbench
#pragma GCC visibility pop
