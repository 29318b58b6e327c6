#include <algorithm>

#include "support/harness.hpp"

namespace harness {
namespace {

strings history;

/// Notes "what@device".
void note(const std::string& what) {
  int device = -1;
  cudaGetDevice(&device);
  history.push_back(what + "@" + std::to_string(device));
}

/// Immovable. Notes its birth as "+name" and its death as "-name".
struct witness {
  explicit witness(std::string given) : name{std::move(given)} { note("+" + name); }
  ~witness() { note("-" + name); }
  witness(witness&&) = delete;

  void operator()(state& s) {
    note(name + std::to_string(++states));
    if (s.get_int64_or_default("Fail", 0) != 0) {
      throw std::runtime_error{"told to"};
    }
    s.exec([](launch&) {});
  }

  std::string name;
  int states = 0;
};

struct lifetimes : program_test {
  lifetimes() {
    history.clear();
    usual_flags = "--smoke";
  }
  static nvbench::benchmark_base& add_witness(const std::string& name) {
    return nvbench::register_benchmark(name, [name] { return witness{name}; });
  }
};

TEST_F(lifetimes, a_generator_is_built_once_for_each_device_and_dies_before_the_next) {
  add_witness("a").add_int64_axis("N", {1, 2});
  add_witness("b").set_devices({0});
  EXPECT_EQ(run().exit_code, 0);
  EXPECT_THAT(history, ElementsAre("+a@0", "a1@0", "a2@0", "-a@0", "+a@1", "a1@1", "a2@1", "-a@1",
                                   "+b@0", "b1@0", "-b@0"));
}

TEST_F(lifetimes, a_host_generator_is_built_once_whatever_the_devices) {
  add_witness("a").set_is_cpu_only(true).add_int64_axis("N", {1, 2});
  run();
  EXPECT_THAT(history, ElementsAre("+a@0", "a1@0", "a2@0", "-a@0"));
}

TEST_F(lifetimes, each_type_combination_has_its_own) {
  using axes = nvbench::type_list<nvbench::type_list<char, int>>;
  nvbench::register_benchmark("typed", axes{}, [](auto types) {
    return witness{std::to_string(sizeof(nvbench::tl::get<0, decltype(types)>)) + "B"};
  }).add_int64_axis("N", {1, 2});
  run("-d 1");
  EXPECT_THAT(history,
              ElementsAre("+1B@1", "1B1@1", "1B2@1", "-1B@1", "+4B@1", "4B1@1", "4B2@1", "-4B@1"));
}

TEST_F(lifetimes, nothing_is_built_for_a_list_or_an_unselected_benchmark) {
  const nvbench::process_fixture<witness> fixture{"fixture"};
  add_witness("a");
  add_sort();
  call("--list");
  EXPECT_THAT(history, IsEmpty());
  run("-b sort -d 0");
  EXPECT_THAT(history, ElementsAre("+fixture@0", "-fixture@0"));
}

TEST_F(lifetimes, a_generator_is_rebuilt_after_a_failure) {
  add_witness("a").add_int64_axis("Fail", {0, 1, 0});
  EXPECT_THAT(run("-d 0").statuses(), ElementsAre("ok", "failed", "ok"));
  EXPECT_THAT(history, ElementsAre("+a@0", "a1@0", "a2@0", "-a@0", "+a@0", "a1@0", "-a@0"));
}

TEST_F(lifetimes, a_constructor_that_throws_fails_one_state) {
  nvbench::register_benchmark("a", [tries = 0]() mutable {
    return ++tries == 1 ? throw std::runtime_error{"no input"} : witness{"a"};
  }).add_int64_axis("N", {1, 2});
  const run_result result = run("-d 0");
  EXPECT_THAT(result.statuses(), ElementsAre("failed", "ok"));
  EXPECT_THAT(result.states.at(0).reason, HasSubstr("no input"));
}

TEST_F(lifetimes, a_move_only_lambda_keeps_its_captures_until_before_the_device_reset) {
  auto kept = std::make_unique<witness>("a");
  nvbench::register_benchmark("a", [kept = std::move(kept)](state& s) { (*kept)(s); });
  run();
  gpu.log_calls();
  finalize();
  EXPECT_THAT(history, ElementsAre("+a@0", "a1@0", "a2@1", testing::StartsWith("-a")));
  EXPECT_THAT(calls_of({"cudaGetDevice", "cudaDeviceReset"}),
              ElementsAre("cudaGetDevice", "cudaDeviceReset"));
}

TEST_F(lifetimes, one_object_serves_several_benchmarks) {
  witness shared{"s"};
  nvbench::register_benchmark("direct", std::ref(shared));
  nvbench::register_benchmark("by_factory", [&] { return std::ref(shared); });
  run("-d 0");
  EXPECT_THAT(history, ElementsAre("+s@0", "s1@0", "s2@0"));
}

TEST_F(lifetimes, the_benchmark_template_copies_its_generator_for_each_state) {
  auto counting = [calls = 0](state& s, nvbench::type_list<>) mutable {
    s.skip(std::to_string(++calls));
  };
  nvbench::benchmark_manager::get()
      .add(std::make_unique<nvbench::benchmark<decltype(counting)>>(counting))
      .set_name("copied");
  EXPECT_EQ(run().states.at(1).reason, "1");
}

TEST_F(lifetimes, fixtures_enclose_the_generators_and_die_in_reverse_before_the_reset) {
  const nvbench::device_fixture<witness> pool{"pool"};
  const nvbench::process_fixture<witness> files{"files"};
  add_witness("a");
  add_witness("b").set_devices({0});
  gpu.log_calls();
  run();
  EXPECT_THAT(history,
              ElementsAre("+files@0", "+pool@0", "+a@0", "a1@0", "-a@0", "+pool@1", "+a@1", "a1@1",
                          "-a@1", "+b@0", "b1@0", "-b@0", "-pool@1", "-pool@0", "-files@0"));
  EXPECT_THAT(calls_of({"cudaDeviceReset"}), IsEmpty());
}

TEST_F(lifetimes, a_state_reaches_the_fixture_of_its_own_device) {
  const nvbench::device_fixture<witness> pool{"p"};
  add([&](state& s) { (*pool)(s); }, "a");
  add([&](state& s) { (*pool)(s); }, "b");
  run();
  EXPECT_THAT(history, ElementsAre("+p@0", "p1@0", "+p@1", "p1@1", "p2@0", "p2@1", "-p@1", "-p@0"));
}

struct no_room {
  no_room() {
    history.emplace_back("tried");
    throw std::runtime_error{"no room"};
  }
};

TEST_F(lifetimes, a_fixtures_failure_is_kept_and_costs_only_the_states_that_reach_it) {
  const nvbench::device_fixture<no_room> pool;
  const nvbench::process_fixture<witness> files{"f"};
  add([&](state&) { *pool; }, "needs").add_int64_axis("N", {1, 2});
  add([&](state& s) { (*files)(s); }, "other");
  const run_result result = run("-d 0");
  EXPECT_THAT(result.statuses(), ElementsAre("failed", "failed", "ok"));
  EXPECT_THAT(result.states[1].reason, HasSubstr("no room"));
  EXPECT_THAT(result.states[2].message("fixture_failed"), HasSubstr("no room"));
  EXPECT_THAT(history, ElementsAre("+f@0", "tried", "f1@0", "-f@0"));
}

TEST_F(lifetimes, a_lazy_fixture_is_built_by_the_first_state_on_a_device_that_reaches_it) {
  const nvbench::device_fixture<witness> pool{nvbench::at_first_use, "p"};
  const nvbench::process_fixture<no_room> unused{nvbench::at_first_use};
  add_witness("a").set_devices({0});
  add([&](state& s) { (*pool)(s); }, "b").add_int64_axis("N", {1, 2}).set_devices({1});
  usual_flags.erase(0, usual_flags.find("--"));
  EXPECT_THAT(run().states.at(0).warning_kinds(), IsEmpty());
  EXPECT_THAT(history, ElementsAre("+a@0", "a1@0", "-a@0", "+p@1", "p1@1", "p2@1", "-p@1"));
}

TEST_F(lifetimes, a_fixture_out_of_its_time_is_an_error) {
  const nvbench::device_fixture<witness> pool{"p"};
  EXPECT_THROW(*pool, std::runtime_error);
  EXPECT_THAT(measure_on_host([&](state& s) { (*pool)(s); }).reason,
              HasSubstr("only while a GPU benchmark runs"));
}

TEST_F(lifetimes, the_l2_that_a_constructor_sets_aside_lasts_as_long_as_its_generator) {
  const auto report = [](state& s) {
    std::size_t reserved = 0;
    NVBENCH_CUDA_CALL(cudaDeviceGetLimit(&reserved, cudaLimitPersistingL2CacheSize));
    history.push_back(std::to_string(reserved >> 20U));
    s.exec(kernels::sort);
  };
  nvbench::register_benchmark("reserving", [&] {
    NVBENCH_CUDA_CALL(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 4 << 20));
    return report;
  }).add_int64_axis("N", {1, 2});
  add(report);
  run("-d 0");
  EXPECT_THAT(history, ElementsAre("4", "4", "0"));
}

using inputs = lifetimes;

TEST_F(inputs, twenty_states_over_two_inputs_build_two_and_never_hold_both) {
  struct generator {
    nvbench::memo<std::int64_t, witness> input;
    void operator()(state& s) {
      input.get(s.get_int64("Size"), [](std::int64_t n) { return witness{std::to_string(n)}; });
      s.exec(kernels::sort);
    }
  };
  nvbench::register_benchmark("sweep", [] { return generator{}; })
      .add_int64_axis("Block", nvbench::range(1, 10))
      .add_int64_axis("Size", {7, 8});
  EXPECT_EQ(run("-d 0").statuses(), strings(20, "ok"));
  EXPECT_THAT(history, ElementsAre("+7@0", "-7@0", "+8@0", "-8@0"));
}

TEST_F(inputs, a_memo_whose_build_threw_builds_again) {
  nvbench::memo<int, int> value;
  value.get(1, [] { return 10; });
  EXPECT_THROW(value.get(2, []() -> int { throw std::bad_alloc{}; }), std::bad_alloc);
  EXPECT_EQ(value.get(2, [] { return 20; }), 20);
}

TEST_F(inputs, rotating_copies_fill_the_l2_twice_between_two_uses_of_one) {
  const auto copies_of = [&](std::size_t bytes) {
    std::size_t count = 0;
    const measured_state result = measure(
        [&](state& s) {
          count = nvbench::rotating<int>{s, bytes, [] { return 0; }}.size();
          s.exec(kernels::sort);
        },
        "-d 0");
    EXPECT_EQ(result.warning_kinds(), count == 1024 ? strings{"rotation_in_cache"} : strings{});
    return count;
  };
  EXPECT_EQ(copies_of(10 << 20), 11U);  // The L2 has 50 MiB.
  EXPECT_EQ(copies_of(1 << 30), 2U);
  EXPECT_EQ(copies_of(0), 1024U);
}

TEST_F(inputs, rotating_copies_take_turns_by_round_on_gpu_and_host) {
  usual_flags = with_batches;
  const auto rotate = [](state& s) {
    nvbench::rotating<int> copies{s, 1 << 30, [next = 0]() mutable { return next++; }};
    std::size_t calls = 0;
    s.exec([&](launch& l) { ASSERT_EQ(copies[l], static_cast<int>(calls++ % copies.size())); });
  };
  EXPECT_EQ(measure(rotate).status, state_status::ok);
  EXPECT_EQ(measure_on_host(rotate).status, state_status::ok);
}

}  // namespace
}  // namespace harness
