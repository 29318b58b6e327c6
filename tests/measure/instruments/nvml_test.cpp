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

TEST_F(conditions, invisible_neighbours_are_said_to_be) {
  EXPECT_THAT(measure_sort().message("hint"), Not(HasSubstr("invisible")));
  nvml.mig();
  EXPECT_THAT(measure_sort().message("hint"), HasSubstr("Other MIG instances"));
  nvml.processes(0);
  const measured_state blind = measure_sort();
  EXPECT_THAT(blind.message("hint"), HasSubstr("others are invisible"));
  EXPECT_FALSE(blind.has("nv/conditions/other_processes"));
}

/// A T4's base clock over its boost clock.
constexpr double base_share = 585.0 / 1590;

TEST_F(conditions, a_steady_base_clock_is_no_throttling) {
  usual_flags = with_batches;
  gpu.throttle([](const fake_cuda::device_moment&) { return base_share; });
  nvml.throttle_reasons(0x2);
  add_sort().add_int64_axis("N", {1, 2});
  for (const measured_state& sort : run().states) {
    EXPECT_THAT(sort.typical(cold), is_about(40e-6 / base_share));
    EXPECT_THAT(sort.warning_kinds(), Not(Contains("throttled")));
  }
}

TEST_F(conditions, a_dip_below_the_base_clock_is_throttling) {
  gpu.throttle([](const fake_cuda::device_moment& now) {
    return now.launches == 15 ? base_share / 2 : base_share;
  });
  nvml.throttle_reasons(0).clocks(728, 2619);
  const measured_state sort = measure_sort("--throttle-recovery-delay 0");
  EXPECT_THAT(sort.message("throttled"), HasSubstr("in 1 of"));
  EXPECT_THAT(sort.number(cold + "/max"), is_about(40e-6 / base_share));
}

TEST_F(conditions, a_low_clock_needs_nvml_s_word_that_nothing_holds_it_down) {
  gpu.throttle([](const fake_cuda::device_moment&) { return base_share; });
  EXPECT_THAT(measure_sort("--method nvbench --timeout 0.1").message("throttled"),
              HasSubstr("are in the time"));
  nvml.refuse("nvmlDeviceGetCurrentClocksEventReasons", 3)
      .refuse("nvmlDeviceGetCurrentClocksThrottleReasons", 3);
  EXPECT_THAT(measure_sort("--method nvbench --timeout 0.1").message("throttled"),
              HasSubstr("are in the time"));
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
