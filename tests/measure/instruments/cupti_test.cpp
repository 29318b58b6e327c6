#include "instruments.hpp"
#include "nvbench_like/gpu/cupti_library.hpp"

namespace harness {
namespace {

using tracing = instrumented_test;

TEST_F(tracing, a_short_kernel_is_read_without_the_overhead_of_events) {
  gpu.event_overhead(3us).kernel("sort").takes(1us);
  const measured_state both = measure_sort("--timer both");
  EXPECT_THAT(both.typical(cold), is_about(4e-6, 0.01));
  EXPECT_THAT(both.typical(span), is_about(1e-6));
  EXPECT_EQ(both.number("nv/trace/sample_size"), 20);
  EXPECT_THAT(both.warnings, IsEmpty());
  EXPECT_TRUE(cupti.is_idle());
}

TEST_F(tracing, overlap_counts_once_and_a_gap_only_in_the_span) {
  cudaStream_t side = nullptr;
  NVBENCH_CUDA_CALL(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
  const nvbench::cuda_stream owner{side, true};
  gpu.launch_cost(0us).kernel("find").takes(30us);
  const auto overlapping = [&](launch& l) {
    kernels::sort(l);
    kernels::find.on(side, nullptr, 7);
    cudaDeviceSynchronize();
    gpu.host_delay(100us);
    kernels::sort(l);
  };
  const measured_state traced =
      measure([&](state& s) { s.exec(nvbench::exec_tag::sync, overlapping); }, "--timer cupti");
  EXPECT_THAT(traced.typical(span), is_about(180e-6, 0.02));
  EXPECT_THAT(traced.typical(busy), is_about(80e-6, 0.02));
  EXPECT_FALSE(traced.has(cold + "/typical"));

  ASSERT_EQ(traced.kernels.size(), 2U);
  for (const auto& row : traced.kernels) {
    const bool is_sort = row.name == "device::sort(void*)";
    EXPECT_EQ(row.count, is_sort ? 2 : 1) << row.name;
    EXPECT_THAT(row.time, is_about(is_sort ? 80e-6 : 30e-6));
    EXPECT_EQ(row.grid[0], is_sort ? 1 : 7);
    EXPECT_EQ(row.block[0], 128);
  }
}

TEST_F(tracing, memsets_count_but_the_flush_and_preparation_do_not) {
  void* memory = nullptr;
  NVBENCH_CUDA_CALL(cudaMalloc(&memory, 64));
  const auto clear = [&](launch& l) { cudaMemsetAsync(memory, 0, 64, l.get_stream()); };
  const measured_state traced = measure(
      [&](state& s) {
        s.exec(sequence{}
                   .prepare(kernels::restore)
                   .measure("clear", clear)
                   .measure("sort", kernels::sort));
      },
      "--timer cupti --cache dirty");
  ASSERT_EQ(traced.kernels.size(), 2U);
  EXPECT_EQ(traced.kernels[0].kind, "memset");
  EXPECT_EQ(traced.kernels[0].count, 1);
  EXPECT_THAT(traced.typical("nv/phase/sort/time/span"), is_about(40e-6));
  cudaFree(memory);
}

TEST_F(tracing, samples_with_dropped_or_empty_records_are_rejected) {
  cupti.drop_records(2, 22).blank_timestamps(2, 52);
  const measured_state traced = measure_sort("--timer cupti");
  EXPECT_EQ(traced.number("nv/trace/sample_size"), 20);
  EXPECT_THAT(traced.number(span + "/mean"), is_about(40e-6));
  EXPECT_THAT(traced.warning_kinds(), ElementsAre("records_dropped"));
}

TEST_F(tracing, its_cost_is_reported) {
  cupti.tracing_cost(2us);
  EXPECT_THAT(measure_sort("--timer cupti").number("nv/trace/overhead"), is_about(2e-6, 0.05));
  EXPECT_THAT(measure_sort("--timer both").number("nv/trace/overhead"), is_about(2e-6, 0.05));
}

TEST_F(tracing, an_empty_launcher_is_flagged) {
  EXPECT_THAT(measure([](state& s) { s.exec([](launch&) {}); }, "--timer cupti").warning_kinds(),
              ElementsAre("nothing_launched"));
}

TEST_F(tracing, a_benchmark_that_reads_its_gpu_time_gets_the_span) {
  const measured_state traced = measure([](state& s) {
    s.set_timer("cupti").exec(kernels::sort);
    EXPECT_THAT(s.get_summary("GPU Time").get_float64("value"), is_about(40e-6));
    EXPECT_THAT(s.get_summary("Batch GPU").get_float64("value"), is_about(40e-6));
  });
  EXPECT_EQ(traced.status, state_status::ok);
}

TEST_F(tracing, events_take_over_with_one_warning) {
  const auto expect_events = [&](const std::string& flags) {
    const measured_state sort = measure_sort(flags);
    EXPECT_EQ(sort.settings.timer, "events");
    EXPECT_THAT(sort.typical(cold), is_about(40e-6));
    EXPECT_THAT(sort.warning_kinds(), ElementsAre("cupti_unavailable"));
    EXPECT_FALSE(sort.has(span + "/typical"));
  };
  cupti.drop_records(1'000'000);
  expect_events("--timer cupti");
  cupti.other_subscriber();
  expect_events("--timer cupti");
  expect_events("--timer both");
}

TEST_F(tracing, timestamps_in_another_profiler_s_ticks_are_not_taken_for_nanoseconds) {
  cupti.tick_rate(2.4);
  for (const auto length : {2us, 40us}) {
    gpu.kernel("sort").takes(length);
    const measured_state sort = measure_sort("--timer cupti");
    EXPECT_THAT(sort.message("cupti_unavailable"), HasSubstr("not in nanoseconds"));
    EXPECT_THAT(sort.typical(cold), is_about(1e-6 * length.count(), 0.02));
    EXPECT_FALSE(sort.has(span + "/typical"));
  }
}

TEST_F(tracing, a_refusal_says_which_cupti_was_loaded) {
  cupti.other_subscriber();
  EXPECT_THAT(measure_sort("--timer cupti").message("cupti_unavailable"),
              testing::ContainsRegex("CUPTI version " + std::to_string(CUPTI_API_VERSION) +
                                     " in '/.*/fake_cuda/"));
}

#ifdef NVBENCH_HAS_RANGE_PROFILER

using counters = instrumented_test;

TEST_F(counters, each_pass_is_prepared_and_flushed_and_neither_is_counted) {
  gpu.log_calls();
  const measured_state counted = measure(
      [](state& s) {
        s.collect("sm__ctas_launched.sum");
        s.collect_l2_hit_rates();
        s.exec(sequence{}.prepare(kernels::restore).measure([](launch& l) {
          kernels::sort.on(l.get_stream(), nullptr, 7);
        }));
      },
      "--metric dram__bytes_read.sum");
  EXPECT_EQ(counted.number("nv/cupti/sample_size"), 3);
  EXPECT_EQ(counted.number("nv/cupti/sm__ctas_launched.sum"), 7);
  EXPECT_EQ(counted.number("nv/cupti/dram__bytes_read.sum"), 0);
  EXPECT_EQ(counted.number("nv/cupti/lts__t_sector_hit_rate.pct"), 0.5);
  const strings calls = calls_of({"restore", "evict_l2", "sort"});
  for (std::size_t i = 2; i < calls.size(); ++i) {
    EXPECT_EQ(calls[i] == "sort", calls[i - 2] == "restore" && calls[i - 1] == "evict_l2") << i;
  }
}

TEST_F(counters, the_five_of_nvbench_have_its_columns) {
  const measured_state counted = measure([](state& s) {
    s.collect_cupti_metrics();
    s.exec(kernels::sort);
  });
  strings columns;
  for (const nvbench::summary& item : counted.summaries) {
    columns.push_back(item.has_value("hide") ? "" : item.get_string("name"));
  }
  EXPECT_THAT(columns,
              testing::IsSupersetOf({"HBWPeak", "LoadEff", "StoreEff", "L1HitRate", "L2HitRate"}));
}

TEST_F(counters, a_refusal_or_a_misspelling_is_one_warning_and_timing_goes_on) {
  EXPECT_THAT(measure_sort("--metric dram__byts.sum").message("counters_unavailable"),
              HasSubstr("dram__bytes"));
  cupti.refuse("cuptiProfilerInitialize", CUPTI_ERROR_INSUFFICIENT_PRIVILEGES);
  const measured_state sort = measure_sort("--metric dram__bytes.sum");
  EXPECT_THAT(sort.warning_kinds(), ElementsAre("counters_unavailable"));
  EXPECT_THAT(sort.typical(cold), is_about(40e-6));
}

#endif

}  // namespace
}  // namespace harness
