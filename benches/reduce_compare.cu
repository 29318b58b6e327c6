// Is a hand-written sum as fast as CUB's?
// Shows: a comparison, in which both take turns on one input, and checks between the samples.

#include <algorithm>
#include <cub/device/device_reduce.cuh>
#include <nvbench/nvbench.cuh>

#include "common/cub_call.hpp"
#include "common/inputs.hpp"
#include "common/references.hpp"

namespace benches {

constexpr unsigned warp_size = 32;
constexpr unsigned block_size = 256;
constexpr unsigned most_blocks = 1024;

/// The sum over a warp, in its first lane.
__device__ float warp_sum(float value) {
  for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
    value += __shfl_down_sync(0xffffffffU, value, distance);
  }
  return value;
}

/// Each block writes the sum of its share of `in`.
__global__ void block_sums(const float* in, std::size_t count, float* sums) {
  __shared__ float warp_sums[block_size / warp_size];

  float sum = 0;
  const std::size_t stride = std::size_t{gridDim.x} * block_size;
  for (std::size_t i = std::size_t{blockIdx.x} * block_size + threadIdx.x; i < count; i += stride) {
    sum += in[i];
  }
  sum = warp_sum(sum);
  if (threadIdx.x % warp_size == 0) {
    warp_sums[threadIdx.x / warp_size] = sum;
  }
  __syncthreads();
  if (threadIdx.x < warp_size) {
    sum = warp_sum(threadIdx.x < block_size / warp_size ? warp_sums[threadIdx.x] : 0);
    if (threadIdx.x == 0) {
      sums[blockIdx.x] = sum;
    }
  }
}

void reduce_compare(nvbench::state& state) {
  const std::size_t count = get_size(state, "Elements");
  const std::vector<float> addends = random_addends<float>(count);
  const float expected = sum_of(addends);
  const device_buffer<float> values(addends);
  device_buffer<float> total(1);

  cub_call cub_sum{[&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceReduce::Sum(scratch, bytes, values.data(), total.data(),
                                  static_cast<int>(count), stream);
  }};
  const auto with_cub = [&](nvbench::launch& launch) { cub_sum(launch.get_stream()); };

  const unsigned blocks = std::min(blocks_for(count, block_size), most_blocks);
  device_buffer<float> sums(blocks);
  const auto by_hand = [&](nvbench::launch& launch) {
    block_sums<<<blocks, block_size, 0, launch.get_stream()>>>(values.data(), count, sums.data());
    block_sums<<<1, block_size, 0, launch.get_stream()>>>(sums.data(), blocks, total.data());
  };

  // The output starts as NaN, so that neither can pass on what the other wrote.
  const auto checked = [&](auto launcher) {
    return nvbench::sequence{}
        .prepare([&](nvbench::launch&) {
          NVBENCH_CUDA_CALL(cudaMemset(total.data(), 0xff, total.bytes()));
        })
        .measure(launcher)
        .verify([&] { nvbench::require_close(total.data(), &expected, 1, 0, 0); });
  };
  state.add_element_count(count);
  state.add_global_memory_reads<float>(count);
  state.exec(nvbench::comparison{}
                 .baseline("cub", checked(with_cub))
                 .candidate("by hand", checked(by_hand)));
}
NVBENCH_BENCH(reduce_compare)
    .add_int64_power_of_two_axis("Elements", {17, 21, 25})
    .set_verify_share(0.1);

}  // namespace benches
