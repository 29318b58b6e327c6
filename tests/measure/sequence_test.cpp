#include <thread>

#include "support/harness.hpp"

namespace harness {
namespace {

using sequences = program_test;

TEST_F(sequences, preparation_a_hundred_times_longer_is_not_timed_and_may_synchronise) {
  gpu.kernel("restore").takes(4ms);
  const auto restore = [](launch& l) {
    kernels::restore(l);
    cudaDeviceSynchronize();
  };
  const measured_state sort =
      measure([&](state& s) { s.exec(sequence{}.prepare(restore).measure(kernels::sort)); });
  EXPECT_THAT(sort.typical(cold), is_about(40e-6));
  EXPECT_THAT(sort.warning_kinds(), IsEmpty());
}

TEST_F(sequences, preparation_on_another_stream_ends_before_the_timed_step) {
  cudaStream_t side = nullptr;
  NVBENCH_CUDA_CALL(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
  const nvbench::cuda_stream owner{side, true};
  gpu.kernel("restore").takes(4ms);
  const auto sort = [&](launch& l) {
    ASSERT_EQ(cudaStreamQuery(side), cudaSuccess);
    kernels::sort(l);
  };
  measure([&](state& s) {
    s.exec(sequence{}.prepare([&](launch&) { kernels::restore.on(side); }).measure(sort));
  });
}

TEST_F(sequences, each_phase_has_its_time_interval_and_rates) {
  gpu.kernel("insert").takes(80us);
  gpu.kernel("find").takes(16us);
  const measured_state table = measure([](state& s) {
    s.add_element_count(960);
    s.exec(sequence{}
               .measure("insert", kernels::insert)
               .with_counts(400, 8000)
               .measure("find", kernels::find));
  });
  EXPECT_THAT(table.typical(cold), is_about(96e-6));
  EXPECT_THAT(table.typical("nv/phase/insert/time/gpu"), is_about(80e-6));
  EXPECT_THAT(table.number("nv/phase/find/time/gpu/typical/high"), is_about(16e-6, 0.02));
  EXPECT_THAT(table.number("nv/cold/bw/item_rate"), is_about(1e7));
  EXPECT_THAT(table.number("nv/phase/insert/bw/item_rate"), is_about(5e6));
  EXPECT_THAT(table.number("nv/phase/insert/bw/global/bytes_per_second"), is_about(1e8));
  EXPECT_THAT(table.number("nv/phase/find/bw/item_rate"), is_about(6e7));
  EXPECT_EQ(table.text("nv/phase/find/bw/item_rate", "time"), "nv/phase/find/time/gpu/typical");
}

TEST_F(sequences, the_cache_is_flushed_after_a_prepare_but_not_between_phases) {
  measure([&](state& s) {
    s.exec(sequence{}
               .prepare([&](launch&) { gpu.log_calls(); })
               .measure("a", kernels::insert)
               .measure("b", kernels::find)
               .prepare(kernels::restore)
               .measure("c", kernels::sort));
  });
  EXPECT_THAT(calls_of({"evict_l2", "insert", "find", "restore", "sort"}),
              ElementsAre("evict_l2", "insert", "find", "restore", "evict_l2", "sort"));
}

TEST_F(sequences, verify_sees_finished_work_after_the_first_round_and_each_measurement) {
  usual_flags = with_batches;
  std::int64_t finished = 0;
  std::vector<std::int64_t> checked_after;
  gpu.kernel("sort").runs([&](void*) { ++finished; });
  measure([&](state& s) {
    s.exec(sequence{}.measure(kernels::sort).verify([&] { checked_after.push_back(finished); }));
  });
  EXPECT_THAT(checked_after, ElementsAre(1, testing::Gt(60), gpu.kernel("sort").launches()));
}

TEST_F(sequences, a_wrong_output_fails_the_state_early_or_late_on_gpu_and_host) {
  for (int right_checks : {0, 1}) {
    const auto wrong = [right_checks](state& s) {
      s.exec(sequence{}.measure([](launch&) {}).verify([n = right_checks]() mutable {
        return n-- > 0;
      }));
    };
    for (const measured_state& result : {measure(wrong), measure_on_host(wrong)}) {
      EXPECT_EQ(result.status, state_status::failed);
      EXPECT_THAT(result.reason, HasSubstr("verification failed"));
      EXPECT_TRUE(result.summaries.empty());
    }
  }
  EXPECT_EQ(run().exit_code, 2);
}

TEST_F(sequences, smoke_plays_one_round_and_verifies_it) {
  int checks = 0;
  measure([&](state& s) { s.exec(sequence{}.measure(kernels::sort).verify([&] { ++checks; })); },
          "--smoke");
  EXPECT_EQ(gpu.kernel("sort").launches(), 1);
  EXPECT_EQ(checks, 1);
}

TEST_F(sequences, a_lone_sample_shows_no_interval) {
  add_sort();
  EXPECT_THAT(call("-d 0 --max-time 0").out, HasSubstr("±"));
  EXPECT_THAT(call("-d 0 --smoke").out, testing::AllOf(HasSubstr("Typical"), Not(HasSubstr("±"))));
}

TEST_F(sequences, a_copy_grows_apart_from_its_original) {
  sequence original;
  original.measure("sort", kernels::sort);
  sequence copied = original;
  sequence assigned;
  assigned = original;
  copied.measure("find", kernels::find);
  assigned.verify([] { return false; });
  const measured_state first = measure([&](state& s) { s.exec(original); });
  EXPECT_EQ(first.status, state_status::ok);
  EXPECT_FALSE(first.has("nv/phase/find/time/gpu/mean"));
  EXPECT_TRUE(measure([&](state& s) { s.exec(copied); }).has("nv/phase/find/time/gpu/mean"));
  EXPECT_EQ(measure([&](state& s) { s.exec(assigned); }).status, state_status::failed);
}

TEST_F(sequences, mistakes_are_named) {
  const std::vector<std::pair<std::string, std::function<sequence()>>> mistakes{
      {"the sequence is empty", [] { return sequence{}; }},
      {"needs a measure step", [] { return sequence{}.prepare(kernels::restore); }},
      {"two phases named 'a'",
       [] { return sequence{}.measure("a", kernels::sort).measure("a", kernels::find); }},
      {"a name for each",
       [] { return sequence{}.measure("a", kernels::sort).measure(kernels::find); }},
      {"must follow a named", [] { return sequence{}.with_counts(1); }}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(measure([&](state& s) { s.exec(mistake.second()); }).reason,
                HasSubstr(mistake.first));
  }
}

using host_timing = program_test;

TEST_F(host_timing, needs_no_driver_and_repeats_a_tiny_body_within_a_sample) {
  usual_flags = "--max-time 0.01";
  gpu.driver(fake_cuda::driver_state::missing).log_calls();
  std::int64_t calls = 0;
  const measured_state tiny = measure_on_host([&](state& s) {
    s.add_element_count(1);
    s.exec(nvbench::exec_tag::no_gpu, [&](launch&) { nvbench::do_not_optimize(++calls); });
  });
  const double per_sample = tiny.number("nv/cpu_only/calls_per_sample");
  EXPECT_GT(per_sample, 8);
  EXPECT_GE(calls, per_sample * tiny.number("nv/cpu_only/sample_size"));
  EXPECT_LT(tiny.number(host + "/mean") * per_sample * tiny.number("nv/cpu_only/sample_size"),
            tiny.number("nv/cpu_only/walltime"));
  EXPECT_THAT(tiny.number("nv/cpu_only/bw/item_rate"), is_about(1 / tiny.number(host + "/mean")));
  EXPECT_THAT(gpu.call_names(), IsEmpty());
}

TEST_F(host_timing, says_when_it_met_the_machines_noise_unless_it_was_told_how_long_to_sample) {
  const auto ever_slower = [](state& s) {
    s.exec([](launch& l) { std::this_thread::sleep_for(200us + l.get_index() * 10us); });
  };
  usual_flags = "";
  EXPECT_THAT(measure_on_host(ever_slower).warning_kinds(),
              testing::AllOf(Contains("machine_noise"), Not(Contains("not_converged"))));
  const measured_state told = measure_on_host(ever_slower, "--max-time 0.4");
  EXPECT_THAT(told.warning_kinds(),
              testing::AllOf(Not(Contains("machine_noise")), Contains("not_converged")));
  EXPECT_GE(told.time(host).walltime, 0.39);
}

TEST_F(host_timing, phases_are_timed_and_preparation_is_not) {
  const auto sleep_for = [](auto time) {
    return [=](launch&) { std::this_thread::sleep_for(time); };
  };
  const measured_state steps = measure_on_host([&](state& s) {
    s.exec(sequence{}
               .prepare(sleep_for(5ms))
               .measure("a", sleep_for(50us))
               .measure("b", sleep_for(1ms)));
  });
  const double a = steps.number("nv/phase/a/time/cpu/mean");
  const double b = steps.number("nv/phase/b/time/cpu/mean");
  EXPECT_GE(a, 50e-6);
  EXPECT_GE(b, 1e-3);
  EXPECT_THAT(steps.number(host + "/mean"), is_about(a + b));
  EXPECT_LE(20 * (a + b + 5e-3), steps.number("nv/cpu_only/walltime"));
}

}  // namespace
}  // namespace harness
