#include <algorithm>

#include "fake_cuda/api/entry.hpp"
#include "fake_cuda/runtime/hardware.hpp"
#include "fake_cuda/runtime/submission.hpp"

using namespace fake_cuda::internal;

namespace {

/// Lazy loading may wait for the whole device, so here it always does.
const kernel_function& load_kernel(runtime& cuda, const void* host_stub) {
  const auto& kernel = cuda.kernels.function(host_stub);
  if (cuda.current_device().loaded.insert(&kernel).second && cuda.config.loads_lazily) {
    wait_for_device(cuda, cuda.this_thread().device);
  }
  return kernel;
}

void check_shape(dim3 grid, dim3 block) {
  // CUDA 13.0 gave the first on an H200. The second is the documented one.
  constexpr cudaError_t error =
      CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
  const auto fits = [](dim3 size, dim3 most) {
    return std::min({size.x, size.y, size.z}) > 0 && size.x <= most.x && size.y <= most.y &&
           size.z <= most.z;
  };
  require(fits(grid, {INT32_MAX, UINT16_MAX, UINT16_MAX}) &&
              fits(block, {max_threads_per_block, max_threads_per_block, 64}) &&
              block.x * block.y * block.z <= max_threads_per_block,
          error);
}

}  // namespace

cudaError_t cudaLaunchKernel(const void* host_stub, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t handle) {
  return enter({__func__, needs::health, handle, 0, host_stub}, [&](runtime& cuda) {
    const auto target = cuda.stream_at(handle);
    require(target->device == cuda.this_thread().device, cudaErrorInvalidResourceHandle);
    check_shape(grid, block);
    const auto& kernel = load_kernel(cuda, host_stub);
    require(shared_bytes <= default_shared_bytes);
    require(kernel.behaviour->refusal == cudaSuccess, kernel.behaviour->refusal);
    fake_cuda::activity trace;
    trace.grid = grid;
    trace.block = block;
    trace.dynamic_shared_bytes = shared_bytes;
    submit(cuda, target, make_kernel_operation(cuda, kernel, trace, arguments));
  });
}

// CUB, and so benches/, needs the rest of this file.

// Launch attributes are ignored.
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* host_stub,
                                void** arguments) {
  return cudaLaunchKernel(host_stub, config->gridDim, config->blockDim, arguments,
                          config->dynamicSmemBytes, config->stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* host_stub) {
  return enter({__func__}, [&](runtime& cuda) {
    auto& result = output(attributes) = {};
    const auto& kernel = load_kernel(cuda, host_stub);
    result.maxDynamicSharedSizeBytes = default_shared_bytes;
    result.maxThreadsPerBlock = max_threads_per_block;
    result.numRegs = kernel.behaviour->registers;
    const auto& model = cuda.current_device().model;
    result.ptxVersion = kernel.architecture;  // CUB refuses one that it was not compiled for.
    result.binaryVersion = 10 * model.major + model.minor;
  });
}

// Only threads limit the occupancy here.
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* host_stub,
                                                                   int block_size,
                                                                   std::size_t /*shared_bytes*/,
                                                                   unsigned /*flags*/) {
  return enter({__func__}, [&](runtime& cuda) {
    load_kernel(cuda, host_stub);
    require(block_size > 0);
    output(blocks) = std::min(16, max_threads_per_block / block_size);
  });
}
