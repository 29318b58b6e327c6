// What scripts/demo compares. It is built twice, and one build has a slowdown planted in it.
// Each step waits for the one before, so a busy machine disturbs the times little.

#include <cstdint>
#include <nvbench/nvbench.cuh>

namespace benches {

__host__ __device__ std::uint64_t checksum(std::uint64_t sum, std::int64_t words) {
  // The plant: only long inputs take the slow path.
  const std::int64_t steps = PLANTED_SLOWDOWN && words > 4096 ? 2 * words : words;
  for (std::int64_t step = 0; step < steps; ++step) {
    sum = (sum ^ (sum >> 29)) * 0x9e3779b97f4a7c15;
  }
  return sum;
}

__device__ std::uint64_t device_sum = 1;

__global__ void checksum_kernel(std::int64_t words) { device_sum = checksum(device_sum, words); }

void host_checksum(nvbench::state& state) {
  const std::int64_t words = state.get_int64("Words");
  std::uint64_t sum = 1;
  state.exec([&](nvbench::launch&) {
    sum = checksum(sum, words);
    nvbench::do_not_optimize(sum);
  });
}
NVBENCH_BENCH(host_checksum)
    .set_is_cpu_only(true)
    .add_int64_power_of_two_axis("Words", {10, 12, 14});

void gpu_checksum(nvbench::state& state) {
  const std::int64_t words = state.get_int64("Words");
  state.exec(
      [&](nvbench::launch& launch) { checksum_kernel<<<1, 1, 0, launch.get_stream()>>>(words); });
}
NVBENCH_BENCH(gpu_checksum).add_int64_power_of_two_axis("Words", {10, 12, 14});

}  // namespace benches
