#pragma once

#include <cuda_runtime_api.h>

#pragma GCC visibility push(default)
namespace nvbench::internal {

/// Owns a CUDA event with a timestamp. Failures throw cuda_error.
class event {
public:
  event();
  event(event&& other) noexcept;
  event& operator=(event&& other) noexcept;
  ~event();

  void record(cudaStream_t stream);
  void wait() const;
  [[nodiscard]] bool has_happened() const;
  /// Both events must have happened.
  [[nodiscard]] double seconds_since(const event& earlier) const;

private:
  cudaEvent_t m_event = nullptr;
};

}  // namespace nvbench::internal
#pragma GCC visibility pop
