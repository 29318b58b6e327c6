#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <optional>

struct CUctx_st;

/// What only the CUDA driver can tell or do. Its functions come from the runtime, so that nothing
/// links libcuda.
namespace nvbench::internal {

/// The calling thread's context, or null.
CUctx_st* current_context();

/// Whether this process has started that device. The runtime cannot tell without starting it.
bool has_context(int id);

/// Extends the hold of one stream to all streams of the current context.
class context_gate {
public:
  /// Whether the driver can do it, which needs CUDA 12.5. The first call tries, on `idle_stream`.
  bool is_possible(cudaStream_t idle_stream);
  /// Keeps all that is queued from now on, on any stream, behind what `stream` has now.
  void close_behind(cudaStream_t stream);

private:
  bool try_close_behind(cudaStream_t stream);

  std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> m_event{nullptr, cudaEventDestroy};
  std::optional<bool> m_is_possible;
};

/// Remembers the current context if the user made it, as a green one or through the driver.
/// cudaSetDevice replaces such a context with the primary one, even on the same device.
class context_mark {
public:
  context_mark() noexcept;
  /// Makes that context current again, if its device is the current one.
  void restore() const noexcept;

private:
  int m_device = 0;
  CUctx_st* m_context = nullptr;
};

}  // namespace nvbench::internal
