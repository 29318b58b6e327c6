#pragma once

#include "nvbench_like/measure/probe.hpp"

namespace nvbench::internal {

/// What all GPU probes share: the cache's state before a region, and the error check after a step.
class gpu_probe : public probe {
public:
  using probe::probe;

protected:
  [[nodiscard]] cudaStream_t stream() const { return work.exec.inputs.timed_stream(); }
  /// Waits for the stream, having flushed L2 as --cache says if the region is a fresh one.
  void settle(bool is_fresh) const;
  void finish_step(bool was_timed) override;
};

/// Reads and clears the last CUDA error, the executable's as well as the library's.
cudaError_t take_any_error(const state_inputs& inputs);

}  // namespace nvbench::internal
