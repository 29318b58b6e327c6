#include "support/harness.hpp"

namespace harness {
namespace {

using fake_cuda::device_moment;
using fake_cuda::kernel_run;
using warnings = program_test;

TEST_F(warnings, a_healthy_kernel_has_none) {
  usual_flags = "-d 0 --max-time 60 --batch-target-time 60";
  gpu.kernel("sort").takes(200us).noise(0.01).outliers(0.01);
  const measured_state sort = measure([](state& s) {
    s.add_global_memory_reads(100 << 20);
    s.exec(kernels::sort);
  });
  EXPECT_TRUE(sort.has(batch + "/typical"));
  EXPECT_THAT(sort.warning_kinds(), IsEmpty());
  EXPECT_EQ(sort.message("hint"), "");
}

TEST_F(warnings, stalls_of_any_period_that_add_a_fifth_to_the_mean) {
  for (const int period : {5, 15, 50, 100}) {
    gpu.kernel("sort").noise(0.01).takes([period](const kernel_run& run) {
      return 40us + (run.index % period == 3 ? period * 8us : 0us);
    });
    const measured_state sort = measure_sort("--target-samples 400");
    EXPECT_THAT(sort.warning_kinds(cold), ElementsAre("stalls")) << period;
    EXPECT_THAT(sort.message("stalls"), HasSubstr("add 20% to the mean"));
  }
}

TEST_F(warnings, one_long_pause_and_small_outliers_are_no_stalls) {
  gpu.kernel("sort").noise(0.01).outliers(0.05).takes(
      [](const kernel_run& run) { return run.index / 3 == 30 ? 9000us : 40us; });
  EXPECT_THAT(measure_sort("--target-samples 400").warning_kinds(), IsEmpty());
}

TEST_F(warnings, a_clock_that_drops_within_a_state_is_named) {
  gpu.kernel("sort").noise(0.005);
  gpu.throttle([](const device_moment& now) { return now.launches > 200 ? 0.81 : 1.0; });
  const measured_state sort = measure_sort("--target-samples 300");
  EXPECT_THAT(sort.warning_kinds(), ElementsAre("clock_drop"));
  EXPECT_THAT(sort.message("clock_drop"), HasSubstr("23.5% slower"));
}

TEST_F(warnings, throttled_samples_are_dropped_and_counted) {
  gpu.throttle([](const device_moment& now) { return now.launches / 2 == 5 ? 0.5 : 1.0; });
  const measured_state sort = measure_sort("--throttle-recovery-delay 0");
  EXPECT_THAT(sort.number(cold + "/max"), is_about(40e-6));
  EXPECT_THAT(sort.message("throttled"), HasSubstr("they were discarded"));
}

TEST_F(warnings, throttling_in_every_sample_gives_a_flagged_time) {
  gpu.throttle([](const device_moment&) { return 0.5; });
  const measured_state sort = measure_sort();
  EXPECT_THAT(sort.typical(cold), is_about(80e-6));
  EXPECT_THAT(sort.message("throttled"), HasSubstr("20 are in the time"));
}

TEST_F(warnings, only_the_first_state_waits_for_a_clock_that_stays_low) {
  gpu.throttle([](const device_moment&) { return 0.5; });
  add_sort().add_int64_axis("N", {1, 2});
  const run_result result = run();
  EXPECT_THAT(result.states.at(0).message("throttled"), Not(HasSubstr("in 20 of 20 samples")));
  EXPECT_THAT(result.states.at(1).message("throttled"), HasSubstr("in 20 of 20 samples"));
}

TEST_F(warnings, throttling_only_during_the_batch) {
  usual_flags = "-d 0 --max-time 0";
  gpu.throttle([](const device_moment& now) { return now.launches > 30 ? 0.5 : 1.0; });
  const measured_state sort = measure_sort();
  EXPECT_THAT(sort.warning_kinds(batch), Contains("throttled"));
  EXPECT_THAT(sort.warning_kinds(cold), Not(Contains("throttled")));
}

TEST_F(warnings, nothing_is_held_where_a_launch_blocks) {
  gpu.log_calls();
  setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
  const measured_state sort = measure_sort();
  unsetenv("CUDA_LAUNCH_BLOCKING");
  EXPECT_THAT(sort.message("unheld"), HasSubstr("CUDA_LAUNCH_BLOCKING"));
  EXPECT_EQ(calls_of({"hold_stream"}).size(), 1U) << "only the open one that loads the kernel";
}

TEST_F(warnings, bandwidth_above_the_peak) {
  const measured_state sort = measure([](state& s) {
    s.add_global_memory_reads(1 << 30);
    s.exec(kernels::sort);
  });
  EXPECT_THAT(sort.message("above_peak"), HasSubstr("sat in cache"));
}

TEST_F(warnings, modes_that_lie_far_apart_count_as_stalls_in_a_speedup) {
  gpu.kernel("sort").takes([](const kernel_run& run) { return run.index % 3 == 0 ? 140us : 95us; });
  gpu.kernel("insert").takes(100us);
  const measured_state result = measure(
      [&](state& s) {
        s.exec(nvbench::comparison{}
                   .baseline("ref", kernels::insert)
                   .candidate("uneven", kernels::sort));
      },
      "--target-samples 300");
  EXPECT_NEAR(result.time(cold + "@uneven").speedup->typical, 100.0 / 110, 0.02);
}

TEST_F(warnings, a_slow_call_is_given_time_to_recur) {
  gpu.paced().kernel("sort").takes(
      [](const kernel_run& run) { return run.index % 32 == 31 ? 100ms : 2ms; });
  usual_flags = "--no-batch -d 0";
  EXPECT_THAT(measure_sort("").warning_kinds(), ::testing::Contains("stalls"));
}

TEST_F(warnings, two_modes) {
  gpu.kernel("sort").noise(0.005).takes(
      [](const kernel_run& run) { return run.index % 3 == 0 ? 30us : 22us; });
  EXPECT_THAT(measure_sort("--target-samples 300").warning_kinds(), ElementsAre("two_modes"));
}

TEST_F(warnings, drift_is_pinned_on_its_phase) {
  gpu.kernel("insert").noise(0.01).takes(
      [](const kernel_run& run) { return 40us + run.index * 50ns; });
  const measured_state table = measure(
      [](state& s) {
        s.exec(sequence{}.measure("insert", kernels::insert).measure("find", kernels::find));
      },
      "--target-samples 200");
  EXPECT_THAT(table.warning_kinds(cold), ElementsAre("drift"));
  EXPECT_THAT(table.warning_kinds("nv/phase/insert/time/gpu"), ElementsAre("drift"));
  EXPECT_THAT(table.warning_kinds("nv/phase/find/time/gpu"), IsEmpty());
}

TEST_F(warnings, not_converged) {
  usual_flags = "-d 0 --no-batch --max-time 0 --min-samples 50";
  gpu.kernel("sort").noise(0.1);
  EXPECT_THAT(measure_sort().message("not_converged"), HasSubstr("after 50 samples"));
}

TEST_F(warnings, short_kernels_get_one_hint_to_try_cupti) {
  gpu.kernel("sort").takes(5us);
  add_sort().add_int64_axis("N", {1, 2});
  const run_result result = run();
  EXPECT_THAT(result.states.at(0).message("hint"), HasSubstr("--timer cupti"));
  EXPECT_EQ(result.states.at(1).message("hint"), "");
}

TEST_F(warnings, an_unchecked_error_of_the_set_up_is_not_blamed_on_the_launcher) {
  gpu.kernel("restore").is_refused();
  const measured_state sort = measure([](state& s) {
    kernels::restore.on(nullptr);
    s.exec(kernels::sort);
  });
  EXPECT_EQ(sort.status, state_status::ok);
  EXPECT_THAT(sort.warning_kinds(), ElementsAre("earlier_error"));
}

TEST_F(warnings, an_error_that_the_set_up_caught_is_no_doubt) {
  const measured_state sort = measure([](state& s) {
    void* memory = nullptr;
    EXPECT_THROW(NVBENCH_CUDA_CALL(cudaMalloc(&memory, std::size_t{1} << 50U)), std::runtime_error);
    s.exec(kernels::sort);
  });
  EXPECT_EQ(sort.status, state_status::ok);
  EXPECT_THAT(sort.warning_kinds(), IsEmpty());
}

}  // namespace
}  // namespace harness
