#include "instruments.hpp"
#include "nvbench_like/gpu/occupancy.hpp"

namespace harness {
namespace {

using explaining = instrumented_test;
using nvbench::internal::activity;
using nvbench::internal::occupancy_of;

activity launch_of(int threads, int registers, int shared_bytes = 0) {
  activity work;
  work.grid = {132 * 8, 3, 1};
  work.block = {threads, 1, 1};
  work.registers = registers;
  work.shared_memory = shared_bytes;
  return work;
}

TEST_F(explaining, occupancy_on_an_h100_is_the_known_one) {
  const auto expect = [](const activity& work, double share, const char* limit, double waves) {
    const auto found = occupancy_of(work);
    ASSERT_TRUE(found);
    EXPECT_EQ(found->share, share);
    EXPECT_EQ(found->limited_by, limit);
    EXPECT_EQ(found->waves, waves);
  };
  expect(launch_of(256, 32), 1, "warps", 3);
  expect(launch_of(256, 33), 0.75, "registers", 4);
  expect(launch_of(256, 96), 0.25, "registers", 12);
  expect(launch_of(256, 32, 32 << 10), 0.75, "shared memory", 4);
  expect(launch_of(256, 32, 64 << 10), 0.375, "shared memory", 8);
  expect(launch_of(32, 32), 0.5, "blocks", 0.75);
  activity carved = launch_of(256, 32, 32 << 10);
  carved.carve_out = 0;
  expect(carved, 0.125, "shared memory", 24);
  EXPECT_FALSE(occupancy_of(launch_of(1024, 96)));
}

TEST_F(explaining, a_traced_kernel_has_its_occupancy) {
  gpu.kernel("sort").registers(96);
  const measured_state traced = measure_sort("--timer cupti");
  ASSERT_TRUE(traced.kernels.at(0).occupancy);
  EXPECT_EQ(traced.kernels[0].occupancy->share, 0.3125);
  EXPECT_EQ(traced.kernels[0].occupancy->limited_by, "registers");
}

TEST_F(explaining, the_timeline_has_each_stream_of_a_typical_sample) {
  const nvbench::cuda_stream side;
  gpu.launch_cost(0us).kernel("find").takes(
      [](const fake_cuda::kernel_run& run) { return run.index % 3 == 0 ? 90us : 30us; });
  const auto overlapping = [&](launch& l) {
    kernels::sort(l);
    kernels::find.on(side, nullptr, 7);
    kernels::sort(l);
  };
  const measured_state traced =
      measure([&](state& s) { s.exec(nvbench::exec_tag::sync, overlapping); }, "--timer cupti");
  const auto& line = traced.timeline;
  ASSERT_EQ(line.kernel.size(), 3U);
  std::map<std::string, int64_t> streams;
  for (std::size_t i = 0; i < 3; ++i) {
    const std::string& name = traced.kernels.at(line.kernel[i]).name;
    EXPECT_EQ(line.end_ns[i] - line.start_ns[i], name == "device::sort(void*)" ? 40'000 : 30'000);
    EXPECT_EQ(streams.emplace(name, line.stream[i]).first->second, line.stream[i]);
  }
  EXPECT_NE(streams.begin()->second, streams.rbegin()->second);
  EXPECT_EQ(line.start_ns[0], 0);
}

TEST_F(explaining, a_long_timeline_is_cut_and_says_so) {
  const auto many = [](launch& l) {
    for (int i = 0; i < 1003; ++i) {
      kernels::sort(l);
    }
  };
  const auto line = measure([&](state& s) { s.exec(nvbench::exec_tag::sync, many); },
                            "--timer cupti --target-samples 2 --min-samples 2")
                        .timeline;
  EXPECT_EQ(line.kernel.size(), 1000U);
  EXPECT_EQ(line.omitted, 3);
}

TEST_F(explaining, only_timed_allocations_count) {
  const auto allocate = [](launch& l) {
    void* memory = nullptr;
    NVBENCH_CUDA_CALL(cudaMalloc(&memory, 64));
    kernels::sort(l);
    NVBENCH_CUDA_CALL(cudaFree(memory));
  };
  const measured_state traced = measure(
      [&](state& s) {
        s.exec(nvbench::exec_tag::sync, sequence{}.prepare(allocate).measure(allocate));
      },
      "--timer cupti");
  ASSERT_EQ(traced.kernels.size(), 2U);
  EXPECT_EQ(traced.kernels[1].kind, "allocation");
  EXPECT_EQ(traced.kernels[1].count, 1);
}

struct profiling : instrumented_test {
  /// What was launched, with the profiler's range in brackets.
  std::string profile(const std::string& flags) {
    usual_flags = "-d 0";
    gpu.log_calls();
    last = measure(
        [](state& s) {
          s.exec(sequence{}.prepare(kernels::restore).measure(kernels::sort));
          EXPECT_GT(s.get_summary("Batch GPU").get_float64("value"), 0);
        },
        flags);
    std::string text;
    for (const auto& name :
         calls_of({"restore", "evict_l2", "sort", "cudaProfilerStart", "cudaProfilerStop"})) {
      text += name == "cudaProfilerStart" ? '[' : name == "cudaProfilerStop" ? ']' : name[0];
    }
    return text;
  }

  measured_state last;
};

TEST_F(profiling, the_range_holds_only_the_timed_launch) {
  EXPECT_EQ(profile("--profile"), "re[s]");
  EXPECT_THAT(last.message("hint"), HasSubstr("first call"));
}

TEST_F(profiling, a_given_warm_up_comes_before_the_range) {
  gpu.kernel("sort").takes(
      [](const fake_cuda::kernel_run& run) { return run.index == 0 ? 50ms : 1ms; });
  EXPECT_THAT(profile("--profile --cold-warmup-runs 3"), testing::EndsWith("resresresre[s]"));
  EXPECT_EQ(gpu.kernel("sort").launches(), 4);
  EXPECT_THAT(last.typical(cold), is_about(1e-3, 0.01));
  EXPECT_THAT(last.warnings, IsEmpty());
}

TEST_F(profiling, a_given_sample_count_is_obeyed) {
  EXPECT_EQ(profile("--profile --stopping-criterion sample-count --target-samples 3"),
            "re[s]re[s]re[s]");
  EXPECT_EQ(last.time(cold).count, 3);
}

TEST_F(profiling, run_once_stays_one_sample) {
  EXPECT_EQ(profile("--run-once --min-samples 3 --cold-warmup-runs 2"), "re[s]");
}

TEST_F(profiling, what_overrules_a_sample_count_is_named) {
  EXPECT_THAT(measure_sort("--target-samples 5").message("hint"), HasSubstr("--min-samples 5"));
}

}  // namespace
}  // namespace harness
