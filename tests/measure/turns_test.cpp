#include "support/harness.hpp"

namespace harness {
namespace {

using two_execs = program_test;

TEST_F(two_execs, each_has_its_times_and_the_first_gives_the_samples) {
  gpu.kernel("find").takes(16us);
  const measured_state both = measure([](state& s) {
    s.exec(kernels::sort);
    s.set_cache("warm").exec(kernels::find);
  });
  EXPECT_THAT(both.typical(cold), is_about(40e-6));
  EXPECT_THAT(both.typical(cold + "#2"), is_about(16e-6));
  EXPECT_THAT(both.samples.at(0), testing::FloatNear(40e-6F, 1e-7F));
  EXPECT_EQ(both.time(cold).used.cache, "cold");
  EXPECT_EQ(both.time(cold + "#2").used.cache, "warm");
  EXPECT_EQ(both.time(cold + "#2").key.exec, 1);
}

TEST_F(two_execs, the_second_does_not_inherit_the_first_ones_fallback) {
  const measured_state both = measure(
      [](state& s) {
        s.exec(nvbench::exec_tag::sync, kernels::sort);
        s.exec(kernels::sort);
      },
      "--graph");
  EXPECT_FALSE(both.time(cold).used.graph);
  EXPECT_TRUE(both.time(cold + "#2").used.graph);
}

using launcher = std::function<void(launch&)>;

void take_turns(state& s, launcher a, launcher b) {
  s.exec(nvbench::comparison{}.baseline("a", a).candidate("b", b));
}

using turns = program_test;

TEST_F(turns, record_what_the_steps_of_a_candidate_declare) {
  const auto steps = nvbench::sequence{}.measure("sort", kernels::sort).with_counts(250, 0);
  const measured_state both = measure([&](state& s) {
    s.exec(nvbench::comparison{}.baseline("a", kernels::sort).candidate("b", steps));
  });
  EXPECT_EQ(both.number("nv/candidate/b/elements"), 250);
}

TEST_F(turns, are_balanced_and_each_sampler_counts_its_own_launches) {
  gpu.kernel("find").takes(16us);
  std::string order;
  const auto noting = [&](char name, launcher kernel) {
    return [&order, name, kernel, next = 0](launch& l) mutable {
      EXPECT_EQ(l.get_index(), next++);
      order += name;
      kernel(l);
    };
  };
  const measured_state both = measure(
      [&](state& s) { take_turns(s, noting('a', kernels::sort), noting('b', kernels::find)); },
      "--target-samples 100");
  EXPECT_THAT(both.typical(cold), is_about(40e-6));
  EXPECT_THAT(both.typical(cold + "@b"), is_about(16e-6));
  std::map<std::string, int> blocks;
  for (std::size_t at = 2; at < 202; at += 4) {  // After each one's warm-up.
    ++blocks[order.substr(at, 4)];
  }
  EXPECT_THAT(blocks, ElementsAre(testing::Key("abba"), testing::Key("baab")));
}

TEST_F(turns, a_restart_restarts_all_so_that_samples_stay_paired) {
  const measured_state both = measure([](state& s) {
    take_turns(s, kernels::sort, [](launch& l) {
      kernels::sort(l);
      if (l.get_index() > 10) {
        cudaStreamSynchronize(l.get_stream());
      }
    });
  });
  EXPECT_EQ(both.time(cold).count, 20);
  EXPECT_EQ(both.time(cold + "@b").count, 20);
  EXPECT_GT(*both.time(cold).min, 41e-6) << "a sample from before the hold was given up";
}

TEST_F(turns, a_sampler_fails_alone) {
  const launcher late = [](launch& l) {
    l.get_index() < 10 ? kernels::sort(l) : throw std::logic_error{"no"};
  };
  const measured_state first = measure([&](state& s) { take_turns(s, late, kernels::sort); });
  EXPECT_EQ(first.status, state_status::failed);
  EXPECT_EQ(first.reason, "'a' lost: no");
  ASSERT_EQ(first.times.size(), 2U) << "the cold time and the launch cost of b";
  EXPECT_EQ(first.time(cold + "@b").count, 20);
}

using huge_space = program_test;

TEST_F(huge_space, one_state_of_1e21_runs_without_the_rest_being_listed) {
  int tried = 0;
  auto& benchmark = add_sort().add_constraint([&](const auto& /*values*/) { return ++tried > 0; });
  std::string flags;
  for (const char axis : std::string{"ABCDEFG"}) {
    benchmark.add_int64_axis({axis}, nvbench::range(1, 1000));
    flags += std::string{" -a "} + axis + "=999";
  }
  EXPECT_THAT(run().err, HasSubstr("1e+21 combinations"));
  EXPECT_THAT(run_one(flags).name, testing::EndsWith("F=999 G=999"));
  EXPECT_EQ(tried, 1);
}

}  // namespace
}  // namespace harness
