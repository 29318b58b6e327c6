#include "../escapes.hpp"
#include "instruments.hpp"

namespace harness {
namespace {

using nvbench::comparison;

/// Each test runs with CUPTI, and without.
struct escaped_work : instrumented_test, testing::WithParamInterface<device_coverage> {
  escaped_work() {
    if (GetParam() == device_coverage::wait) {
      cupti.other_subscriber();
    }
    gpu.event_overhead(2us).kernel("sort").takes(5us);
    gpu.kernel("find").takes(500us);
  }

  template <typename Launcher>
  measured_state time(const Launcher& launcher, const std::string& flags = {}) {
    return measure([&](state& s) { s.exec(launcher); }, flags);
  }

  static void expect_whole(const measured_state& result, fake_cuda::seconds truth,
                           const std::string& metric = cold) {
    ASSERT_FALSE(result.time(metric).is_void());
    EXPECT_THAT(result.typical(metric), is_near_truth(truth));
    EXPECT_EQ(result.time(metric).whole_device, GetParam());
    EXPECT_FALSE(result.time(metric).checks.false_alarm);
  }

  static void nothing(launch& /*unused*/) {}
};

INSTANTIATE_TEST_SUITE_P(by, escaped_work,
                         testing::Values(device_coverage::span, device_coverage::wait),
                         [](const auto& way) {
                           return way.param == device_coverage::span ? "span" : "wait";
                         });

TEST_P(escaped_work, is_timed_at_any_length_and_on_any_gpu) {
  for (const int device : {0, 1}) {
    const side_stream side{device};
    for (const auto length : {20us, 100us, 500us, 5000us}) {
      SCOPED_TRACE(std::to_string(length.count()) + " us on " + std::to_string(device));
      gpu.kernel("find").takes(length);
      const measured_state result = time(side.beside_sort());
      EXPECT_THAT(result.typical(cold), is_near_truth(length));
      EXPECT_THAT(result.warning_kinds(), IsEmpty());
      if (device == 0 || length > 20us) {  // On another GPU, it has a head start.
        expect_whole(result, length);
      }
    }
  }
}

TEST_P(escaped_work, says_how_it_was_timed_and_gets_no_time_by_events) {
  const side_stream side;
  usual_flags = with_batches;
  const measured_state result = time(side.beside_sort(), "--sustained 0.01");
  EXPECT_THAT(result.message("hint"),
              HasSubstr(GetParam() == device_coverage::span ? "by CUPTI's span" : "up to a wait"));
  EXPECT_THAT(result.message("hint"), HasSubstr("fork that stream from"));
  EXPECT_FALSE(result.has(batch + "/mean"));
  EXPECT_FALSE(result.has("nv/sustained/time/gpu/mean"));
  EXPECT_THAT(result.number(cold + "/mean"), is_near_truth(500us));
  EXPECT_GE(result.time(cold).checks.finds, 60);
  EXPECT_EQ(result.time(cold).checks.looks, result.time(cold).checks.finds);
  EXPECT_EQ(cupti.is_idle(), GetParam() == device_coverage::span);
}

TEST_P(escaped_work, is_timed_with_nothing_on_the_timed_stream_or_with_one_sample) {
  const side_stream side;
  expect_whole(time([&](launch&) { side.launch_find(); }), 500us);
  gpu.kernel("sort").takes(50ms);
  gpu.kernel("find").takes(80ms);
  expect_whole(time(side.beside_sort(), "--min-samples 1 --target-samples 1"), 80ms);
}

TEST_P(escaped_work, is_timed_whatever_untimed_step_follows) {
  const side_stream side;
  expect_whole(time(sequence{}.prepare(&nothing).measure(side.beside_sort())), 500us);
  expect_whole(time(sequence{}.measure(side.beside_sort()).prepare(&nothing)), 500us);
  expect_whole(time(sequence{}.measure(side.beside_sort()).verify([] {})), 500us);
  expect_whole(time(sequence{}.measure([&](launch& l, auto& timer) {
                 timer.start();
                 side.beside_sort()(l);
                 timer.stop();
                 cudaDeviceSynchronize();
               })),
               500us);
}

TEST_P(escaped_work, counts_for_its_own_phase) {
  const side_stream side;
  gpu.kernel("insert").takes(1ms);
  const measured_state result = time(sequence{}
                                         .measure("first", side.beside_sort())
                                         .prepare(&nothing)
                                         .measure("second", kernels::insert));
  expect_whole(result, 500us, "nv/phase/first/time/gpu");
  expect_whole(result, 1ms, "nv/phase/second/time/gpu");
  expect_whole(result, 1500us);
}

TEST_P(escaped_work, is_no_gain_in_a_comparison_and_slows_no_other_implementation) {
  const side_stream side;
  gpu.kernel("insert").takes(500us);
  const measured_state result =
      time(comparison{}
               .baseline("ref", sequence{}.measure(kernels::insert).prepare(&nothing))
               .candidate("sly", side.beside_sort())
               .candidate("joins", [&](launch& l) {  // It would wait for what `sly` left behind.
                 side.fork(l);
                 kernels::sort(l);
                 side.join(l);
               }));
  expect_whole(result, 500us);
  expect_whole(result, 500us, cold + "@sly");
  expect_whole(result, 5us, cold + "@joins");
  EXPECT_THAT(result.time(cold + "@sly").speedup->typical, is_about(1, 0.03));
  EXPECT_EQ(result.time(cold).checks.finds, 0);
  EXPECT_EQ(result.time(cold + "@joins").checks.finds, 0);
}

TEST_P(escaped_work, is_not_blamed_on_the_next_implementation_if_no_look_follows_it) {
  const side_stream side;
  const auto now_and_then = [&](launch& l) {
    l.get_index() > 20 && l.get_index() % 25 == 0 ? side.beside_sort()(l) : kernels::sort(l);
  };
  const measured_state result =
      time(comparison{}.baseline("ref", kernels::sort).candidate("sly", now_and_then),
           "--target-samples 1000");
  EXPECT_EQ(result.time(cold).checks.finds, 0);
}

TEST_P(escaped_work, is_timed_where_it_is_over_before_the_hold_opens) {
  const side_stream side;
  gpu.kernel("find").takes(80us);
  for (const bool joins : {true, false}) {
    SCOPED_TRACE(joins);
    const measured_state result = time([&](launch& l) {
      side.launch_find();
      gpu.host_delay(200us);
      if (joins) {
        side.join(l);
      }
      kernels::sort(l);
    });
    expect_whole(result, joins ? 85us : 80us);
  }
}

TEST_P(escaped_work, is_timed_where_the_launcher_waits_for_it) {
  const side_stream side;
  const measured_state result = time([&](launch& l) {
    side.launch_find();
    side.wait();
    kernels::sort(l);
  });
  expect_whole(result, 505us);
  EXPECT_THAT(result.warning_kinds(), ElementsAre("unheld"));
}

TEST_P(escaped_work, keeps_the_host_gaps_of_a_launcher_that_synchronises) {
  const side_stream side;
  const auto launcher = [&](launch&) {
    gpu.host_delay(300us);
    side.launch_find();
  };
  expect_whole(measure([&](state& s) { s.exec(nvbench::exec_tag::sync, launcher); }), 800us);
}

TEST_P(escaped_work, is_timed_where_the_driver_cannot_hold_all_streams) {
  const side_stream side;
  gpu.fail_call("cuCtxWaitEvent", cudaErrorNotSupported);
  expect_whole(time(side.beside_sort()), 500us);
  EXPECT_EQ(time(kernels::sort).time(cold).whole_device, device_coverage::none);
}

TEST_P(escaped_work, is_found_if_it_starts_late_or_comes_now_and_then) {
  const side_stream side;
  const auto mean_with = [&](bool (*escapes)(int64_t)) {
    const auto launcher = [&](launch& l) {
      if (escapes(l.get_index())) {
        side.launch_find();
      }
      kernels::sort(l);
    };
    return *time(launcher, "--target-samples 400").time(cold).mean;
  };
  EXPECT_THAT(mean_with([](int64_t round) { return round >= 300; }), is_near_truth(500us));
  EXPECT_THAT(mean_with([](int64_t round) { return round % 4 == 1; }), is_near_truth(130us));
}

TEST_P(escaped_work, is_no_gain_if_it_is_rare_but_long) {
  const side_stream side;
  gpu.slow_waits(0.1).kernel("find").takes(3ms);
  gpu.kernel("insert").takes(50us);
  for (const int period : {10, 30}) {
    SCOPED_TRACE(period);
    const auto rarely = [&](launch& l) {
      l.get_index() % period == 9 ? side.beside_sort()(l) : kernels::sort(l);
    };
    const measured_state result =
        time(comparison{}.baseline("ref", kernels::insert).candidate("sly", rarely),
             "--target-samples 60");
    EXPECT_EQ(result.time(cold + "@sly").whole_device, GetParam());
    EXPECT_LT(result.time(cold + "@sly").speedup->typical, 0.7);
  }
}

TEST_P(escaped_work, is_not_taken_to_recur_after_one_long_find) {
  const side_stream side;
  const measured_state result =
      time([&](launch& l) { l.get_index() == 9 ? side.beside_sort()(l) : kernels::sort(l); });
  EXPECT_EQ(result.time(cold).whole_device, device_coverage::none);
  EXPECT_FALSE(result.time(cold).checks.false_alarm);
}

TEST_P(escaped_work, is_not_lost_in_a_graph) {
  const side_stream side;
  const measured_state result = time(side.beside_sort(), "--graph");
  expect_whole(result, 500us);
  EXPECT_THAT(result.message("graph_unavailable"), HasSubstr("outside the timed stream"));
}

TEST_P(escaped_work, is_always_or_never_included_on_request) {
  const side_stream side;
  expect_whole(time(kernels::sort, "--other-streams include"), 5us);
  EXPECT_TRUE(time(&nothing, "--other-streams include").time(cold).is_void());
  for (const char* flags : {"--other-streams ignore", "--method nvbench"}) {
    const measured_state result = time(side.beside_sort(), flags);
    EXPECT_THAT(result.typical(cold), is_about(7e-6, 0.01));
    EXPECT_EQ(result.time(cold).checks.looks, 0);
  }
}

TEST_P(escaped_work, false_finds_change_no_time) {
  usual_flags = "-d 0 --stopping-criterion sample-count --batch-target-time 0.001";
  gpu.slow_waits(0.1).kernel("sort").takes(100us);
  int alarms = 0;
  for (const int samples : {1, 10, 40, 600}) {
    for (int seed = 0; seed < 10; ++seed) {
      gpu.seed(seed);
      const std::string count = std::to_string(samples);
      const measured_state result =
          time(kernels::sort, "--min-samples " + count + " --target-samples " + count);
      EXPECT_THAT(result.typical(cold), is_about(102e-6));
      EXPECT_EQ(result.time(cold).whole_device, device_coverage::none);
      EXPECT_TRUE(result.has(batch + "/typical"));
      EXPECT_THAT(result.warning_kinds(), Not(Contains("other_stream")));
      alarms += result.time(cold).checks.false_alarm ? 1 : 0;
    }
  }
  EXPECT_GE(alarms, 3);
}

TEST_P(escaped_work, false_finds_of_many_phases_do_not_add_up) {
  gpu.slow_waits(0.1);
  sequence round;
  for (const char* phase : {"a", "b", "c", "d"}) {
    round.measure(phase, kernels::sort);
  }
  const measured_state result = time(round, "--target-samples 1000");
  EXPECT_TRUE(result.time(cold).checks.false_alarm);
  EXPECT_EQ(result.time(cold).whole_device, device_coverage::none);
}

using honest_work = instrumented_test;

TEST_F(honest_work, is_measured_once_with_only_the_launcher_between_the_events) {
  const side_stream side;
  gpu.kernel("find").takes(100us);
  const measured_state forked = measure([&](state& s) {
    s.exec([&](launch& l) {
      side.fork(l);
      side.beside_sort()(l);
      side.join(l);
      gpu.host_delay(200us);
    });
  });
  EXPECT_THAT(forked.typical(cold), is_about(100e-6));
  EXPECT_EQ(forked.time(cold).whole_device, device_coverage::none);
  EXPECT_GE(forked.time(cold).checks.looks, 17);
  EXPECT_EQ(forked.time(cold).checks.finds, 0);
  EXPECT_EQ(gpu.kernel("sort").launches(), 22) << "a warm-up, 20 samples and one check";
  EXPECT_EQ(cupti.calls(), 0);

  gpu.log_calls();
  measure_sort();
  const strings calls = gpu.call_names();
  for (std::size_t i = 1; i + 1 < calls.size(); ++i) {
    if (calls[i] == "sort") {
      EXPECT_EQ(calls[i - 1], "cudaEventRecord");
      EXPECT_EQ(calls[i + 1], "cudaEventRecord");
    }
  }
}

TEST_F(honest_work, may_end_on_another_stream_within_the_timed_kernel) {
  const side_stream side;
  gpu.timer_step(1024ns).kernel("find").takes(20us);
  const measured_state result = measure([&](state& s) { s.exec(side.beside_sort()); });
  EXPECT_EQ(result.time(cold).checks.finds, 0);
}

TEST_F(honest_work, may_free_pooled_memory_within_or_after_its_region) {
  const measured_state result = measure([&](state& s) {
    s.exec(nvbench::exec_tag::timer, [&](launch& l, auto& timer) {
      std::array<void*, 2> memory{};
      for (void*& each : memory) {
        cudaMallocAsync(&each, 256, l.get_stream());
      }
      timer.start();
      kernels::sort(l);
      cudaFreeAsync(memory[0], l.get_stream());
      timer.stop();
      cudaFreeAsync(memory[1], l.get_stream());
    });
  });
  EXPECT_GT(result.time(cold).checks.looks, 0);
  EXPECT_EQ(result.time(cold).checks.finds, 0);
}

TEST_F(honest_work, is_cleared_by_cupti_even_if_every_look_finds_something) {
  gpu.slow_waits(1);
  const measured_state result = measure_sort();
  EXPECT_TRUE(result.time(cold).checks.false_alarm);
  EXPECT_EQ(result.time(cold).whole_device, device_coverage::none);
}

TEST_F(honest_work, is_cleared_by_cupti_even_if_it_cannot_pass_a_hold_of_all_streams) {
  const side_stream idle;
  const measured_state result = measure([&](state& s) {
    s.exec([&](launch& l) {
      idle.wait();
      kernels::sort(l);
    });
  });
  EXPECT_TRUE(result.time(cold).checks.false_alarm);
  EXPECT_EQ(result.time(cold).whole_device, device_coverage::none);
  EXPECT_THAT(result.warning_kinds(), IsEmpty());
}

TEST_F(honest_work, may_alternate_or_be_noisy) {
  gpu.kernel("sort").noise(0.1).takes(
      [](const fake_cuda::kernel_run& run) { return run.index % 2 == 0 ? 200us : 400us; });
  for (int samples = 10; samples < 30; ++samples) {
    const measured_state result = measure_sort("--target-samples " + std::to_string(samples));
    EXPECT_EQ(result.time(cold).whole_device, device_coverage::none);
  }
}

TEST_F(honest_work, loses_its_batch_time_if_it_escapes_only_then) {
  const side_stream side;
  gpu.kernel("find").takes(100us);
  usual_flags = "-d 0 --max-time 0 --min-samples 20";
  const measured_state result = measure([&](state& s) {
    s.exec([&](launch& l) { l.get_index() > 25 ? side.beside_sort()(l) : kernels::sort(l); });
  });
  EXPECT_THAT(result.warning_kinds(batch), ElementsAre("other_stream"));
  EXPECT_FALSE(result.has(batch + "/mean"));
}

}  // namespace
}  // namespace harness
