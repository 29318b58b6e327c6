#include <set>

#include "support/harness.hpp"

namespace harness {
namespace {

struct batches : program_test {
  batches() { usual_flags = with_batches; }

  /// The number of launches behind the last hold.
  int last_batch_size(fake_cuda::seconds kernel_time) {
    gpu.kernel("sort").takes(kernel_time);
    gpu.log_calls();
    measure_sort("--min-samples 10 --max-time 0");
    const strings calls = calls_of({"hold_stream", "sort"});
    return static_cast<int>(std::find(calls.rbegin(), calls.rend(), "hold_stream") -
                            calls.rbegin());
  }
};

TEST_F(batches, a_kernel_quicker_than_its_launch_is_timed_and_not_the_launch) {
  gpu.launch_cost(3us).kernel("sort").takes(2us).noise(0.02);
  const measured_state sort = measure_sort();
  EXPECT_THAT(sort.typical(batch), is_about(2e-6, 0.02));
  EXPECT_THAT(sort.number(batch + "/mean"), is_about(2e-6, 0.02));
  EXPECT_THAT(sort.warning_kinds(), Not(Contains("launch_bound")));
}

TEST_F(batches, hold_about_a_millisecond_of_work) {
  EXPECT_EQ(last_batch_size(300us), 4);
  EXPECT_EQ(last_batch_size(5ms), 1);
  EXPECT_LE(last_batch_size(1us), 256);
}

TEST_F(batches, shrink_until_they_fit_in_the_queue) {
  gpu.queue_depth(16);
  const measured_state sort = measure_sort();
  EXPECT_THAT(sort.typical(batch), is_about(40e-6));
  EXPECT_THAT(sort.warning_kinds(), Not(Contains("unheld")));
  EXPECT_GE(gpu.waits_behind_hold(), 1);
}

TEST_F(batches, an_unheld_batch_warns_when_it_is_launch_bound) {
  gpu.paced().launch_cost(100us).kernel("sort").takes(2us);
  EXPECT_THAT(measure_sort("--disable-blocking-kernel --min-samples 10").warning_kinds(batch),
              Contains("launch_bound"));
}

TEST_F(batches, a_sequence_that_cannot_have_one_says_why) {
  const measured_state sort = measure(
      [](state& s) { s.exec(sequence{}.prepare(kernels::restore).measure(kernels::sort)); });
  EXPECT_FALSE(sort.has(batch + "/mean"));
  EXPECT_THAT(sort.message("hint"), HasSubstr("no prepare step"));
}

TEST_F(batches, every_launch_has_the_next_index) {
  std::int64_t next = 0;
  const measured_state sort = measure([&](state& s) {
    s.exec([&](launch& l) {
      ASSERT_EQ(l.get_index(), next++);
      kernels::sort(l);
    });
  });
  EXPECT_GT(next, sort.number("nv/batch/sample_size"));
}

TEST_F(batches, the_nvbench_method_has_its_defaults_and_fills_the_target_time) {
  usual_flags = "-d 0 --method nvbench --min-time 0.001 --batch-target-time 0.02";
  const measured_state sort = measure_sort();
  EXPECT_EQ(sort.settings.cache, "dirty");
  EXPECT_EQ(sort.settings.stopping_criterion, "stdrel");
  EXPECT_GE(sort.number("nv/cold/sample_size"), 25);
  EXPECT_GE(sort.number("nv/batch/sample_size"), 500);
  EXPECT_THAT(sort.number(cold + "/mean"), is_about(40e-6));
  EXPECT_THAT(sort.number(batch + "/mean"), is_about(40e-6, 0.01));
}

TEST_F(batches, the_nvbench_method_reads_the_launch_rate_of_a_short_kernel) {
  usual_flags = "-d 0 --method nvbench --min-time 0 --batch-target-time 0.005";
  gpu.launch_cost(3us).kernel("sort").takes(2us);
  EXPECT_THAT(measure_sort().number(batch + "/mean"), is_about(3e-6, 0.02));
}

using graphs = program_test;

TEST_F(graphs, the_launcher_is_captured_once_and_replayed) {
  int calls = 0;
  const measured_state sort = measure(
      [&](state& s) {
        s.exec(sequence{}.prepare(kernels::restore).measure([&](launch& l) {
          ++calls;
          kernels::sort(l);
        }));
      },
      "--graph");
  EXPECT_TRUE(sort.settings.graph);
  EXPECT_THAT(sort.typical(cold), is_about(40e-6));
  EXPECT_LT(calls, 6);
  EXPECT_GT(gpu.kernel("restore").launches(), 20);
}

TEST_F(graphs, rotation_goes_on_also_when_it_was_built_for_an_earlier_state) {
  std::vector<void*> used;
  gpu.kernel("sort").runs([&](void* data) { used.push_back(data); });
  nvbench::memo<int, nvbench::rotating<int>> kept;
  add([&](state& s) {
    auto& copies = kept.get(0, [&] {
      return nvbench::rotating<int>{s, 25 << 20, [] { return 0; }};
    });
    s.exec([&](launch& l) { kernels::sort.on(l.get_stream(), &copies[l]); });
    EXPECT_EQ(std::set<void*>(used.end() - 5, used.end()).size(), 5U);
  }).add_int64_axis("N", {1, 2});
  EXPECT_TRUE(run("--graph").states.at(1).settings.graph);
}

TEST_F(graphs, a_launcher_that_cannot_be_captured_is_timed_plainly_with_a_reason) {
  const std::map<std::string, body> causes{
      {"synchronises", [](state& s) { s.exec(nvbench::exec_tag::sync, kernels::sort); }},
      {"capture", [](state& s) { s.exec([](launch&) { kernels::sort.on(nullptr); }); }}};
  for (const auto& [cause, function] : causes) {
    const measured_state sort = measure(function, "--graph");
    EXPECT_FALSE(sort.settings.graph);
    EXPECT_THAT(sort.warning_kinds(), ElementsAre("graph_unavailable"));
    EXPECT_THAT(sort.message("graph_unavailable"), HasSubstr(cause));
    EXPECT_THAT(sort.typical(cold), is_about(42e-6, 0.1));
  }
  EXPECT_TRUE(gpu.live().empty()) << gpu.live();
}

}  // namespace
}  // namespace harness
