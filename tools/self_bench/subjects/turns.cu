// What is measured in turns: a suite for `ab`, and a comparison beside its parts.
#include <cmath>
#include <nvbench/nvbench.cuh>
#include <nvbench/test_kernels.cuh>

auto sleeping(double seconds) {
  return [seconds](nvbench::launch& launch) {
    nvbench::sleep_kernel<<<1, 1, 0, launch.get_stream()>>>(seconds);
  };
}

/// From 5 us to 250 us. The fake sleeps through long waits, and waking can look like stray work.
void suite(nvbench::state& state) {
  state.exec(sleeping(5e-6 * std::pow(50, static_cast<double>(state.get_int64("Step")) / 47)));
}
NVBENCH_BENCH(suite).add_int64_axis("Step", nvbench::range(0, 47));

void apart(nvbench::state& state) { state.exec(sleeping(state.get_float64("Seconds"))); }
NVBENCH_BENCH(apart).add_float64_axis("Seconds", {2e-6, 4e-6, 8e-6});

void together(nvbench::state& state) {
  state.exec(nvbench::comparison{}
                 .baseline("2 us", sleeping(2e-6))
                 .candidate("4 us", sleeping(4e-6))
                 .candidate("8 us", sleeping(8e-6)));
}
NVBENCH_BENCH(together);
