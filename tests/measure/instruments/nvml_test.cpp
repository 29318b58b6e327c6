#include "instruments.hpp"

namespace harness {
namespace {

using conditions = instrumented_test;

TEST_F(conditions, are_recorded_and_a_healthy_gpu_has_no_warning) {
  nvml.temperature(61);
  const measured_state sort = measure_sort();
  EXPECT_EQ(sort.number("nv/conditions/sm_clock"), 1.98e9);
  EXPECT_EQ(sort.number("nv/conditions/temperature"), 61);
  EXPECT_EQ(sort.number("nv/conditions/other_processes"), 0);
  EXPECT_THAT(sort.warning_kinds(), IsEmpty());
  EXPECT_THAT(nvml.commands(), IsEmpty());
}

TEST_F(conditions, throttling_is_flagged_for_sync_and_batch_times_too) {
  usual_flags = with_batches;
  nvml.clocks(1600, 2619).throttle_reasons(0x4);
  EXPECT_THAT(measure_sort().warning_kinds(batch), Contains("throttled"));
  EXPECT_THAT(measure([](state& s) {
                s.exec(nvbench::exec_tag::sync, kernels::sort);
              }).message("throttled"),
              HasSubstr("81% of its clock by: power cap"));
}

TEST_F(conditions, other_processes_are_flagged) {
  nvml.processes(3);
  EXPECT_THAT(measure_sort().message("other_processes"), HasSubstr("(2)"));
}

using sustained_load = instrumented_test;

TEST_F(sustained_load, gives_the_time_and_energy_after_the_clock_has_sunk) {
  nvml.power(300, 100);
  gpu.kernel("sort").takes(1ms);
  gpu.throttle([](const fake_cuda::device_moment& now) { return now.launches > 200 ? 0.8 : 1.0; });
  const measured_state sort = measure_sort("--sustained 3");
  EXPECT_THAT(sort.typical(cold), is_about(1e-3));
  EXPECT_THAT(sort.number("nv/sustained/time/gpu/mean"), is_about(1.25e-3));
  EXPECT_THAT(sort.number("nv/sustained/power"), is_about(300, 0.01));
  EXPECT_THAT(sort.number("nv/sustained/energy"), is_about(300 * 1.25e-3, 0.01));
  EXPECT_THAT(sort.warning_kinds("nv/sustained/time/gpu"), ElementsAre("throttled"));
}

TEST_F(sustained_load, says_why_there_is_no_energy) {
  EXPECT_THAT(measure_sort("--sustained 0.05").message("energy_unavailable"),
              HasSubstr("a second or more"));
  const auto prepared = [](state& s) {
    s.exec(sequence{}.prepare(kernels::restore).measure(kernels::sort));
  };
  EXPECT_THAT(measure(prepared, "--sustained 3").message("energy_unavailable"),
              HasSubstr("no prepare step"));
}

using device_control = instrumented_test;

TEST_F(device_control, sets_the_chosen_gpus_and_runs_nothing) {
  add_sort();
  EXPECT_EQ(call("-d 1 --lock-gpu-clocks base").exit_code, 0);
  EXPECT_EQ(call("--persistence-mode 1").exit_code, 0);
  const strings commands = nvml.commands();
  EXPECT_THAT(commands, ElementsAre(HasSubstr("lock tdp tdp"), HasSubstr("persistence 1"),
                                    HasSubstr("persistence 1")));
  EXPECT_EQ(commands.at(0).front(), commands.at(2).front());
  EXPECT_EQ(gpu.kernel("sort").launches(), 0);
}

TEST_F(device_control, a_refusal_names_the_remedy) {
  constexpr int no_permission = 4;
  nvml.refuse("nvmlDeviceSetGpuLockedClocks", no_permission);
  const run_result result = call("--lock-gpu-clocks max");
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, HasSubstr("as root"));
}

}  // namespace
}  // namespace harness
