#include <thread>

#include "support/harness.hpp"

namespace harness {
namespace {

using host_costs = program_test;

const std::string launch_cost = "nv/launch/time/cpu";

void slow_sort(launch& l) {
  std::this_thread::sleep_for(200us);
  kernels::sort(l);
}

TEST_F(host_costs, a_launch_has_its_own_time_which_is_last_and_has_no_rate) {
  usual_flags = with_batches;
  const measured_state slow = measure([](state& s) {
    s.add_element_count(1000);
    s.exec(slow_sort);
  });
  EXPECT_THAT(slow.typical(cold), is_about(40e-6));
  EXPECT_GE(slow.typical(launch_cost), 200e-6);
  EXPECT_EQ(slow.times.back().metric, launch_cost);
  for (const auto& summary : slow.summaries) {
    EXPECT_THAT(summary.get_tag(), Not(HasSubstr("nv/launch")));
  }
}

TEST_F(host_costs, each_implementation_gets_a_column_on_request) {
  const measured_state both = measure(
      [](state& s) {
        s.exec(nvbench::comparison{}.baseline("ref", kernels::sort).candidate("slow", &slow_sort));
      },
      "--launch-cost");
  EXPECT_EQ(both.text(launch_cost + "/typical", "name"), "Launch");
  EXPECT_GE(both.number("nv/candidate/slow/launch/typical"), 200e-6);
  EXPECT_LT(*both.time(launch_cost).min, *both.time(launch_cost + "@slow").min);
}

TEST_F(host_costs, only_the_timed_region_counts) {
  const measured_state timed = measure([](state& s) {
    s.exec(nvbench::exec_tag::timer, [](launch& l, auto& timer) {
      std::this_thread::sleep_for(10ms);
      timer.start();
      slow_sort(l);
      timer.stop();
    });
  });
  EXPECT_THAT(*timed.time(launch_cost).min,
              testing::AllOf(testing::Ge(200e-6), testing::Lt(10e-3)));
}

TEST_F(host_costs, a_launcher_that_waits_for_the_gpu_has_none) {
  const auto waits = [](launch& l) {
    kernels::sort(l);
    cudaStreamSynchronize(l.get_stream());
  };
  EXPECT_EQ(measure([&](state& s) { s.exec(nvbench::exec_tag::sync, waits); }).times.size(), 1U);
  EXPECT_EQ(measure([&](state& s) { s.exec(waits); }).times.size(), 1U);
  EXPECT_EQ(measure_sort("--method nvbench").times.size(), 1U);
}

TEST_F(host_costs, the_set_up_is_what_a_state_spends_outside_exec) {
  const auto began = std::chrono::steady_clock::now();
  const measured_state result = measure([](state& s) {
    std::this_thread::sleep_for(20ms);
    s.exec([](launch& l) {
      std::this_thread::sleep_for(2ms);
      kernels::sort(l);
    });
    std::this_thread::sleep_for(10ms);
  });
  const fake_cuda::seconds total = std::chrono::steady_clock::now() - began;
  EXPECT_GE(*result.setup_seconds, 0.03);
  EXPECT_LE(*result.setup_seconds, total.count() - 20 * 0.002);
}

}  // namespace
}  // namespace harness
