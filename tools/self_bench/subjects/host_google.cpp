#include <benchmark/benchmark.h>

#include "host_bodies.hpp"

template <void (*Body)(std::int64_t)>
void time_body(benchmark::State& state) {
  const std::int64_t steps = state.range(0);
  for ([[maybe_unused]] auto iteration : state) {
    Body(steps);
  }
}
BENCHMARK(time_body<bodies::wait>)->Name("wait")->ArgsProduct({bodies::step_counts});
BENCHMARK(time_body<bodies::chain>)->Name("chain")->ArgsProduct({bodies::step_counts});
BENCHMARK(time_body<bodies::update>)->Name("update")->ArgsProduct({bodies::step_counts});

BENCHMARK_MAIN();
