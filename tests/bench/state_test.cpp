#include <cmath>
#include <cstdlib>

#include "nvtx_recorder.hpp"
#include "support/harness.hpp"

namespace harness {
namespace {

// NVTX reads it once, at the first range of the process.
[[maybe_unused]] const int is_injected = setenv("NVTX_INJECTION64_PATH", NVTX_RECORDER, 1);

using states = program_test;

TEST_F(states, skip_works_before_exec_inside_the_launcher_and_by_time) {
  const measured_state early = measure([](state& s) {
    s.skip("too big");
    s.exec(kernels::sort);
  });
  EXPECT_EQ(early.reason, "too big");
  EXPECT_EQ(gpu.kernel("sort").launches(), 0);

  const measured_state late = measure([](state& s) {
    s.exec([&](launch& l) { l.get_index() < 10 ? kernels::sort(l) : s.skip("full"); });
  });
  EXPECT_EQ(late.status, state_status::skipped);
  EXPECT_EQ(gpu.waits_behind_hold(), 0);
  EXPECT_EQ(measure_sort("--skip-time 0.001").status, state_status::skipped);
}

TEST_F(states, a_benchmark_that_neither_executes_nor_skips_fails) {
  EXPECT_THAT(measure([](state&) {}).reason, HasSubstr("without calling exec"));
}

TEST_F(states, counts_and_counters_give_rates_that_name_their_time) {
  usual_flags = with_batches;
  const measured_state sort = measure([](state& s) {
    s.add_element_count(400, "Keys");
    s.add_global_memory_reads<float>(1000);
    s.add_global_memory_writes(4000);
    s.add_counter("FLOP", 3e6);
    s.add_counter("FLOP", 1e6);
    s.add_counter("Tokens", 8, "tok");
    s.exec(kernels::sort);
  });
  EXPECT_EQ(sort.text("nv/element_count/Keys", "name"), "Keys");
  EXPECT_EQ(sort.number("nv/counter/FLOP"), 4e6);
  for (const std::string group : {"nv/cold", "nv/batch"}) {
    EXPECT_THAT(sort.number(group + "/bw/item_rate"), is_about(1e7));
    EXPECT_THAT(sort.number(group + "/bw/global/bytes_per_second"), is_about(2e8));
    EXPECT_THAT(sort.number(group + "/bw/global/utilization"),
                is_about(2e8 / fake_cuda::device_model::h100().bytes_per_second()));
    EXPECT_THAT(sort.number(group + "/rate/FLOP"), is_about(1e11));
    EXPECT_EQ(sort.text(group + "/rate/FLOP", "time"), group + "/time/gpu/typical");
    EXPECT_EQ(sort.text(group + "/rate/Tokens", "unit"), "tok/s");
  }
}

TEST_F(states, counts_that_come_after_exec_give_rates_too) {
  const measured_state sort = measure([](state& s) {
    s.exec(kernels::sort);
    s.add_element_count(400);
    s.add_counter("FLOP", 4e6);
  });
  EXPECT_THAT(sort.number("nv/cold/bw/item_rate"), is_about(1e7));
  EXPECT_THAT(sort.number("nv/cold/rate/FLOP"), is_about(1e11));
}

TEST_F(states, a_bad_counter_is_named) {
  EXPECT_THAT(measure([](state& s) { s.add_counter("FLOP", NAN); }).reason, HasSubstr("finite"));
  EXPECT_THAT(measure([](state& s) { s.add_counter("", 1); }).reason, HasSubstr("needs a name"));
  const auto two_units = [](state& s) {
    s.add_counter("Text", 1, "B");
    s.add_counter("Text", 1, "lines");
  };
  EXPECT_THAT(measure(two_units).reason, HasSubstr("is in 'B'"));
}

TEST_F(states, times_can_be_read_after_exec_and_summaries_added) {
  const auto derive = [](state& s) {
    s.exec(kernels::sort);
    const double time = s.get_summary("Batch GPU").get_float64("value");
    s.add_summary("mine/twice").set_float64("value", 2 * time);
  };
  EXPECT_THAT(measure(derive).reason, HasSubstr("no summary has the tag or name 'Batch GPU'"));
  usual_flags = with_batches;
  EXPECT_THAT(measure(derive).number("mine/twice"), is_about(80e-6));
  EXPECT_EQ(measure(derive, "--smoke").status, state_status::ok);
}

TEST_F(states, a_setter_of_the_state_outranks_the_flags_for_that_state_alone) {
  add([](state& s) {
    if (s.get_int64("N") == 1) {
      s.set_cache("warm").set_min_samples(33);
    }
    s.exec(kernels::sort);
  }).add_int64_axis("N", {1, 2});
  const run_result result = run("--cache dirty");
  EXPECT_EQ(result.states.at(0).settings.cache, "warm");
  EXPECT_EQ(result.states.at(0).number("nv/cold/sample_size"), 33);
  EXPECT_EQ(result.states.at(1).settings.cache, "dirty");
}

TEST_F(states, a_stream_of_the_users_is_timed_and_not_destroyed) {
  const nvbench::cuda_stream own;
  const measured_state sort = measure([&](state& s) {
    s.set_cuda_stream(nvbench::make_cuda_stream_view(own));
    s.exec([&](launch& l) {
      kernels::sort.on(l.get_stream() == own.get_stream() ? own.get_stream() : throw 0);
    });
  });
  EXPECT_THAT(sort.typical(cold), is_about(40e-6));
  EXPECT_EQ(gpu.live().streams, 1);
}

std::shared_ptr<void> device_mebibytes(std::size_t count) {
  void* memory = nullptr;
  NVBENCH_CUDA_CALL(cudaMalloc(&memory, count << 20U));
  return {memory, cudaFree};
}

TEST_F(states, peak_memory_has_the_inputs_and_what_a_round_frees_again) {
  const auto allocating = [&](state& s) {
    const auto input = device_mebibytes(64);
    s.exec(nvbench::exec_tag::sync, [&](launch& l) {
      const auto scratch = device_mebibytes(32);
      kernels::sort(l);
      // The last round is the watched one. Two readings prove that one began after the allocation.
      gpu.log_calls();
      while (!s.get_summaries().empty() && calls_of({"cudaMemGetInfo"}).size() < 2) {
      }
    });
  };
  EXPECT_EQ(measure(allocating, "--peak-memory").number("nv/memory/peak"), 96 << 20);
  EXPECT_FALSE(measure_sort().has("nv/memory/peak"));
}

TEST_F(states, a_pool_reports_the_peak_that_the_driver_cannot_see) {
  struct pool {
    std::shared_ptr<void> arena = device_mebibytes(1024);
    std::size_t peak = 0;
  };
  const nvbench::device_fixture<pool> memory;
  const measured_state pooled = measure([&](state& s) {
    s.collect_peak_memory([&] { return memory->peak; });
    s.exec([&](launch&) { memory->peak = 12345; });
  });
  EXPECT_EQ(pooled.number("nv/memory/peak"), 12345);
  EXPECT_TRUE(gpu.live().empty()) << gpu.live();
}

TEST_F(states, each_state_and_phase_is_an_nvtx_range) {
  strings ranges;
  nvtx_log = &ranges;
  add([](state& s) {
    s.exec(sequence{}.measure("insert", kernels::insert).measure("find", kernels::find));
  }).add_int64_axis("N", {4});
  run("--smoke");
  nvtx_log = nullptr;
  EXPECT_THAT(ranges, ElementsAre("bench [Device=0 N=4]", "insert", "end", "find", "end", "end"));
}

}  // namespace
}  // namespace harness
