#include <nvbench/nvbench.cuh>

#include "host_bodies.hpp"

template <void (*Body)(std::int64_t)>
void time_body(nvbench::state& state) {
  const std::int64_t steps = state.get_int64("Steps");
  state.exec([steps](nvbench::launch&) { Body(steps); });
}
NVBENCH_BENCH(time_body<bodies::wait>)
    .set_name("wait")
    .set_is_cpu_only(true)
    .add_int64_axis("Steps", bodies::step_counts);
NVBENCH_BENCH(time_body<bodies::chain>)
    .set_name("chain")
    .set_is_cpu_only(true)
    .add_int64_axis("Steps", bodies::step_counts);
NVBENCH_BENCH(time_body<bodies::update>)
    .set_name("update")
    .set_is_cpu_only(true)
    .add_int64_axis("Steps", bodies::step_counts);
