#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <thread>

#include "fake_cuda/fake_gpu.hpp"
#include "fake_cuda/observer.hpp"
#include "fake_cuda/tests/kernels.hpp"

namespace {

using namespace std::chrono_literals;
using namespace kernels;

class fake_timing : public testing::Test {
protected:
  fake_timing() {
    m_gpu.launch_cost(0us);
    cudaEventCreate(&m_start);
    cudaEventCreate(&m_stop);
  }

  template <typename Launch>
  double microseconds_of(Launch launch) {
    float milliseconds = -1;
    cudaEventRecord(m_start);
    launch();
    cudaEventRecord(m_stop);
    EXPECT_EQ(cudaEventSynchronize(m_stop), cudaSuccess);
    EXPECT_EQ(cudaEventElapsedTime(&milliseconds, m_start, m_stop), cudaSuccess);
    return 1e3 * milliseconds;
  }

  double time_sort() {
    return microseconds_of([] { launch_sort(); });
  }

  double mean_of_sorts(const std::function<double(double)>& score) {
    constexpr int count = 3000;
    double sum = 0;
    for (int i = 0; i < count; ++i) {
      sum += score(time_sort());
    }
    return sum / count;
  }

  fake_gpu m_gpu;
  cudaEvent_t m_start = nullptr;
  cudaEvent_t m_stop = nullptr;
};

TEST_F(fake_timing, kernels_are_matched_by_their_unqualified_names) {
  m_gpu.kernel("sort").takes(40us);
  m_gpu.kernel("fill").takes(64us);
  m_gpu.kernel("plain_c").takes(8us);
  EXPECT_FLOAT_EQ(time_sort(), 40);
  EXPECT_FLOAT_EQ(microseconds_of([] { launch_fill(nullptr, 0); }), 64);
  EXPECT_FLOAT_EQ(microseconds_of(launch_plain_c), 8);
}

TEST_F(fake_timing, unheld_events_count_every_overhead) {
  m_gpu.timer_step(0ns).launch_cost(3us).event_overhead(2us).lazy_loading(false);
  m_gpu.kernel("sort").takes(40us);
  fake_cuda::set_tracing_cost(1us);
  // The start event's overhead passes during the launch, and the stop event's comes on top.
  EXPECT_FLOAT_EQ(time_sort(), (3 - 2) + 40 + 1 + 2);
}

TEST_F(fake_timing, readings_sit_on_the_grid_and_average_to_the_truth) {
  m_gpu.timer_step(1024ns).kernel("sort").takes(4300ns);
  const auto checked = [](double time) {
    EXPECT_NEAR(std::remainder(time, 1.024), 0, 1e-5);
    return time;
  };
  EXPECT_NEAR(mean_of_sorts(checked), 4.3, 0.03);
}

TEST_F(fake_timing, noise_and_outliers_have_the_stated_size) {
  m_gpu.noise(0.02).kernel("sort").takes(100us);
  EXPECT_NEAR(std::sqrt(mean_of_sorts([](double t) { return (t - 100) * (t - 100); })), 2, 0.1);
  m_gpu.kernel("sort").noise(0).outliers(0.1, 0.5);
  EXPECT_NEAR(mean_of_sorts([](double t) { return t > 100.01 ? 1 : 0; }), 0.1, 0.02);
  EXPECT_NEAR(mean_of_sorts([](double t) { return t; }), 105, 2);
}

TEST_F(fake_timing, a_seed_repeats_its_samples) {
  m_gpu.noise(0.1).seed(7).kernel("sort").takes(1ms);
  const auto first = time_sort();
  EXPECT_NE(time_sort(), first);
  m_gpu.seed(7);
  EXPECT_EQ(time_sort(), first);
}

TEST_F(fake_timing, a_function_gives_drift) {
  m_gpu.kernel("sort").takes([](const auto& run) { return 40us + run.index * run.grid.x * 1us; });
  EXPECT_FLOAT_EQ(time_sort(), 40);
  EXPECT_FLOAT_EQ(time_sort(), 48);
  EXPECT_EQ(m_gpu.kernel("sort").launches(), 2);
}

TEST_F(fake_timing, throttling_slows_kernels_and_the_cycle_count) {
  m_gpu.throttle([](const auto& moment) { return moment.launches < 1 ? 1 : 0.5; });
  m_gpu.kernel("sort").takes(40us);
  EXPECT_FLOAT_EQ(time_sort(), 40);
  std::array<std::uint64_t, 2> time{};
  std::array<std::uint64_t, 2> cycles{};
  launch_read_clocks(&time[0], &cycles[0]);
  EXPECT_FLOAT_EQ(time_sort(), 80);
  launch_read_clocks(&time[1], &cycles[1]);
  cudaDeviceSynchronize();
  EXPECT_NEAR(double(cycles[1] - cycles[0]) / double(time[1] - time[0]), 0.5 * 1.98, 1e-4);
}

TEST_F(fake_timing, eviction_costs_bytes_over_bandwidth) {
  EXPECT_NEAR(microseconds_of([] { launch_evict(335'232'000); }), 100, 0.1);
}

TEST_F(fake_timing, a_hold_hides_host_delay) {
  std::int32_t release = 0;
  std::int32_t timed_out = 0;
  m_gpu.lazy_loading(false).kernel("sort").takes(40us);
  const auto delayed_sort = [&] {
    m_gpu.host_delay(1s);
    launch_sort();
    release = 1;
  };
  launch_hold(&release, &timed_out, 2);
  EXPECT_FLOAT_EQ(microseconds_of(delayed_sort), 40);
  EXPECT_EQ(m_gpu.waits_behind_hold(), 0);
  EXPECT_FLOAT_EQ(microseconds_of(delayed_sort), 1'000'040);
}

TEST_F(fake_timing, a_first_launch_waits_behind_a_hold_and_is_reported) {
  std::int32_t release = 0;
  std::int32_t timed_out = 0;
  launch_hold(&release, &timed_out, 0.01);
  launch_sort();
  EXPECT_EQ(timed_out, 1);
  EXPECT_EQ(m_gpu.waits_behind_hold(), 1);
}

TEST_F(fake_timing, a_full_queue_holds_the_host_back) {
  m_gpu.queue_depth(4).kernel("sort").takes(1ms);
  for (int i = 0; i < 10; ++i) {
    launch_sort();
  }
  EXPECT_DOUBLE_EQ(m_gpu.now().count(), 6e-3);
}

TEST_F(fake_timing, an_endless_kernel_never_finishes) {
  m_gpu.kernel("sort").never_ends();
  launch_sort();
  m_gpu.host_delay(1000h);
  EXPECT_EQ(cudaStreamQuery(nullptr), cudaErrorNotReady);
}

TEST_F(fake_timing, only_a_paced_clock_follows_real_time) {
  std::this_thread::sleep_for(2ms);
  EXPECT_EQ(m_gpu.now().count(), 0);
  m_gpu.paced().kernel("sort").takes(5ms);
  const auto start = std::chrono::steady_clock::now();
  const auto reading = microseconds_of([] {
    std::this_thread::sleep_for(2ms);
    launch_sort();
  });
  EXPECT_GT(reading, 6999);
  EXPECT_GE(std::chrono::steady_clock::now() - start, 7ms);
}

}  // namespace
