#include "support/harness.hpp"

namespace harness {
namespace {

struct void_times : program_test {
  void_times() { gpu.event_overhead(3us); }
  static void launch_nothing(launch& /*unused*/) {}
};

TEST_F(void_times, have_no_figure_rate_or_batch) {
  usual_flags = with_batches;
  const measured_state empty = measure([](state& s) {
    s.add_element_count(1000);
    s.exec(launch_nothing);
  });
  EXPECT_EQ(empty.status, state_status::ok);
  EXPECT_THAT(empty.warning_kinds(), ElementsAre("nothing_launched"));
  ASSERT_EQ(empty.times.size(), 1U);
  const auto& time = empty.time(cold);
  EXPECT_FALSE(time.mean || time.typical || time.min || time.cpu_mean);
  EXPECT_THAT(empty.summaries, IsEmpty());
  EXPECT_THAT(empty.samples, IsEmpty());
}

TEST_F(void_times, are_not_those_of_the_shortest_kernel) {
  gpu.kernel("sort").takes(1us);
  EXPECT_THAT(measure_sort().typical(cold), is_about(4e-6, 0.01));
}

TEST_F(void_times, are_not_those_of_work_that_recurs_in_few_calls) {
  gpu.kernel("find").takes(170us);
  kernels::find.on(nullptr);  // A first launch waits for the device, which costs a sample.
  const auto every = [](int period) {
    return [period](launch& l) { l.get_index() % period == 9 ? kernels::find(l) : void(); };
  };
  const measured_state result = measure(
      [&](state& s) {
        s.exec(nvbench::comparison{}
                   .baseline("ref", kernels::sort)
                   .candidate("tenth", every(10))
                   .candidate("once", every(1000)));
      },
      "--target-samples 40");
  ASSERT_FALSE(result.time(cold + "@tenth").is_void());
  EXPECT_THAT(result.time(cold + "@tenth").speedup->typical, is_about(43.0 / 20, 0.02));
  EXPECT_TRUE(result.time(cold + "@once").is_void());
}

TEST_F(void_times, of_some_calls_give_no_infinite_figure) {
  gpu.event_overhead(0us);
  kernels::sort.on(nullptr);
  const auto mostly = [](launch& l) { l.get_index() % 4 != 0 ? kernels::sort(l) : void(); };
  const measured_state result = measure([&](state& s) { s.exec(mostly); }, "--target-samples 200");
  EXPECT_THAT(result.message("stalls"), HasSubstr("75% of the samples"));
  EXPECT_THAT(result.message("stalls"), ::testing::Not(HasSubstr("inf")));
}

TEST_F(void_times, of_most_calls_leave_a_speedup_over_an_axis_its_interval) {
  gpu.event_overhead(0us);
  kernels::sort.on(nullptr);
  const auto body = [](state& s) {
    const int64_t period = s.get_int64("Period");
    s.exec([&](launch& l) {
      const int64_t call = l.get_index();
      period == 1 || (call > 110 && call % period == 0) ? kernels::sort(l) : void();
    });
  };
  add(body).add_int64_axis("Period", {1, 10}).set_baseline("Period", "1");
  EXPECT_GT(run("--target-samples 200").states.at(1).number("nv/speedup/typical/low"), 0);
}

TEST_F(void_times, give_no_speedup_on_either_side_of_a_comparison) {
  usual_flags = with_batches;
  const measured_state candidate = measure([](state& s) {
    s.exec(nvbench::comparison{}
               .baseline("ref", kernels::sort)
               .candidate("idle", &launch_nothing)
               .candidate("real", kernels::find));
  });
  EXPECT_TRUE(candidate.time(cold + "@idle").is_void());
  EXPECT_FALSE(candidate.has("nv/candidate/idle/time/typical"));
  EXPECT_TRUE(candidate.time(batch + "@real").speedup);
  const measured_state baseline = measure([](state& s) {
    s.exec(
        nvbench::comparison{}.baseline("idle", &launch_nothing).candidate("real", kernels::sort));
  });
  EXPECT_TRUE(baseline.has("nv/candidate/real/time/typical"));
  for (const measured_state* result : {&candidate, &baseline}) {
    for (const auto& time : result->times) {
      EXPECT_EQ(time.speedup.has_value(),
                result == &candidate && time.key.candidate == "real" &&
                    time.key.kind != nvbench::internal::time_kind::launch);
    }
  }
}

TEST_F(void_times, give_no_speedup_over_an_axis) {
  const auto body = [](state& s) {
    s.exec([&](launch& l) { s.get_int64("Tile") == 2 ? launch_nothing(l) : kernels::sort(l); });
  };
  add(body, "good").add_int64_axis("Tile", {1, 2, 3}).set_baseline("Tile", "1");
  add(body, "idle").add_int64_axis("Tile", {1, 2, 3}).set_baseline("Tile", "2");
  for (const char* flags : {"", "--method nvbench"}) {
    std::vector<bool> speedups;
    for (const measured_state& each : run(flags).states) {
      speedups.push_back(each.has("nv/speedup/typical"));
    }
    EXPECT_THAT(speedups, ElementsAre(false, false, true, false, false, false)) << flags;
  }
}

TEST_F(void_times, leave_the_other_phases_their_times) {
  const measured_state result = measure([](state& s) {
    s.add_element_count(1000);
    s.exec(sequence{}.measure("idle", &launch_nothing).measure("sort", kernels::sort));
  });
  EXPECT_TRUE(result.time("nv/phase/idle/time/gpu").is_void());
  EXPECT_FALSE(result.has("nv/phase/idle/bw/item_rate"));
  EXPECT_TRUE(result.has("nv/phase/sort/bw/item_rate"));
  EXPECT_FALSE(result.time(cold).is_void());
}

sequence two_phases(bool launches_second) {
  return sequence{}.measure("sort", kernels::sort).measure("find", [=](launch& l) {
    if (launches_second) {
      kernels::find(l);
    }
  });
}

TEST_F(void_times, of_a_phase_give_no_speedup_unless_the_baseline_has_them_too) {
  for (const bool baseline_launches : {true, false}) {
    const measured_state both = measure([&](state& s) {
      s.exec(nvbench::comparison{}
                 .baseline("ref", two_phases(baseline_launches))
                 .candidate("idle", two_phases(false)));
    });
    EXPECT_EQ(both.has("nv/candidate/idle/speedup/typical"), !baseline_launches);
  }
}

TEST_F(void_times, of_a_phase_give_no_speedup_over_an_axis) {
  add([](state& s) { s.exec(two_phases(s.get_int64("Tile") != 2)); }, "tiles")
      .add_int64_axis("Tile", {1, 2, 3})
      .set_baseline("Tile", "1");
  std::vector<bool> speedups;
  for (const measured_state& each : run("").states) {
    speedups.push_back(each.has("nv/speedup/typical"));
  }
  EXPECT_THAT(speedups, ElementsAre(false, false, true));
}

TEST_F(void_times, cannot_be_read_back_except_by_the_nvbench_method) {
  const auto reads_back = [](state& s) {
    s.exec(launch_nothing);
    static_cast<void>(s.get_summary("nv/cold/time/gpu/mean"));
  };
  EXPECT_THAT(measure(reads_back).reason, HasSubstr("because nothing was launched"));
  const measured_state kept = measure(reads_back, "--method nvbench");
  EXPECT_THAT(kept.number(cold + "/mean"), is_about(3e-6, 0.02));
  EXPECT_TRUE(kept.time(cold).is_void());
}

}  // namespace
}  // namespace harness
