// Which tile and block transpose a matrix fastest?
// Shows: axes for `nvbench-like tune` to search, with a constraint.

#include <nvbench/nvbench.cuh>

#include "common/device_buffer.hpp"
#include "common/inputs.hpp"

namespace benches {

/// Each block turns one square tile, as wide as the block, in shared memory rows of `pitch` floats.
__global__ void transpose_tiles(const float* in, float* out, std::size_t size, unsigned pitch) {
  extern __shared__ float tile[];
  const std::size_t left = std::size_t{blockIdx.x} * blockDim.x;
  const std::size_t top = std::size_t{blockIdx.y} * blockDim.x;

  for (unsigned row = threadIdx.y; row < blockDim.x; row += blockDim.y) {
    if (top + row < size && left + threadIdx.x < size) {
      tile[row * pitch + threadIdx.x] = in[(top + row) * size + left + threadIdx.x];
    }
  }
  __syncthreads();
  for (unsigned row = threadIdx.y; row < blockDim.x; row += blockDim.y) {
    if (left + row < size && top + threadIdx.x < size) {
      out[(left + row) * size + top + threadIdx.x] = tile[threadIdx.x * pitch + row];
    }
  }
}

struct transpose_problem {
  device_buffer<float> in;
  std::vector<float> expected;
};

transpose_problem make_transpose_problem(std::size_t size) {
  const std::vector<float> values = random_floats(size * size, 1);
  std::vector<float> expected(values.size());
  for (std::size_t at = 0; at < values.size(); ++at) {
    expected[at % size * size + at / size] = values[at];
  }
  return {device_buffer<float>(values), expected};
}

struct transpose {
  nvbench::memo<std::size_t, transpose_problem> problems;

  void operator()(nvbench::state& state) {
    const std::size_t size = get_size(state, "Size");
    const auto tile = static_cast<unsigned>(get_size(state, "Tile"));
    const auto pitch = tile + static_cast<unsigned>(state.get_int64("Padding"));
    const transpose_problem& problem = problems.get(size, make_transpose_problem);
    device_buffer<float> out(size * size);  // Its own, or an earlier state's answer would pass.

    state.add_global_memory_reads<float>(size * size);
    state.add_global_memory_writes<float>(size * size);

    const dim3 grid{blocks_for(size, tile), blocks_for(size, tile)};
    const dim3 block{tile, static_cast<unsigned>(get_size(state, "Rows"))};
    const std::size_t shared_bytes = sizeof(float) * tile * pitch;
    const auto run = [&](nvbench::launch& launch) {
      transpose_tiles<<<grid, block, shared_bytes, launch.get_stream()>>>(problem.in.data(),
                                                                          out.data(), size, pitch);
    };
    state.exec(
        nvbench::sequence{}.measure(run).verify([&] { return out.to_host() == problem.expected; }));
  }
};

NVBENCH_GENERATOR(transpose)
    .add_int64_axis("Tile", {8, 16, 32, 64})
    .add_int64_axis("Rows", {1, 2, 4, 8, 16, 32})
    .add_int64_axis("Padding", {0, 1})
    .add_int64_axis("Size", {4000})
    .add_constraint([](const nvbench::named_values& axes) {
      const std::int64_t tile = axes.get_int64("Tile");
      const std::int64_t rows = axes.get_int64("Rows");
      return rows <= tile && rows * tile <= 1024;
    });

}  // namespace benches
