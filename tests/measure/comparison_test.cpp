#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "support/harness.hpp"

namespace harness {
namespace {

using nvbench::comparison;
using comparisons = program_test;

const std::string mine = "nv/candidate/mine/speedup/typical";

void sort_against_find(state& s) {
  s.exec(comparison{}.candidate("mine", kernels::find).baseline("cub", kernels::sort));
}

TEST_F(comparisons, give_each_its_times_and_the_candidate_a_speed_up) {
  usual_flags = with_batches;
  gpu.kernel("find").takes(16us);
  const measured_state both = measure(sort_against_find);
  EXPECT_THAT(both.number(cold + "/mean"), is_about(40e-6));
  EXPECT_EQ(both.time(cold).key.candidate, "cub");
  EXPECT_THAT(both.typical(cold + "@mine"), is_about(16e-6));
  EXPECT_THAT(both.number(mine), is_about(2.5));
  EXPECT_LT(both.number(mine + "/low"), 2.5);
  EXPECT_GT(both.number(mine + "/high"), 2.5);
  EXPECT_THAT(both.time(batch + "@mine").speedup->typical, is_about(2.5));
}

TEST_F(comparisons, stop_on_the_ratio_although_each_time_drifts) {
  usual_flags = "-d 0 --no-batch --max-time 60";
  const auto rising = [](auto time) {
    return [time](const fake_cuda::kernel_run& run) { return time * (1 + run.index * 1e-4); };
  };
  gpu.noise(0.005).kernel("sort").takes(rising(40us));
  gpu.kernel("find").takes(rising(20us));
  const measured_state both = measure(sort_against_find);
  EXPECT_LT(both.time(cold).walltime, 30);
  EXPECT_THAT(both.number(mine), is_about(2, 0.005));
  EXPECT_THAT(both.warning_kinds(), Not(Contains("not_converged")));
}

/// A kernel of 20 us that takes `slow` in each call whose number `is_slow`.
template <typename IsSlow>
auto stalling(std::chrono::microseconds slow, IsSlow is_slow) {
  return [=](const fake_cuda::kernel_run& run) { return is_slow(run.index) ? slow : 20us; };
}

TEST_F(comparisons, count_stalls_that_recur) {
  usual_flags = "-d 0 --no-batch --max-time 60";
  gpu.kernel("find").takes(stalling(820us, [](auto call) { return call % 10 == 9; }));
  const measured_state both = measure(sort_against_find);
  EXPECT_THAT(both.typical(cold + "@mine"), is_about(20e-6, 0.01));
  EXPECT_THAT(both.number(mine), is_about(0.4, 0.05));
  EXPECT_LT(both.number(mine + "/low"), 0.4);
  EXPECT_LT(both.number(mine + "/high"), 0.5);
  EXPECT_THAT(both.message("stalls_counted"), HasSubstr("the baseline's 40."));
}

TEST_F(comparisons, look_longer_after_one_slow_call_and_then_ignore_it) {
  usual_flags = "-d 0 --no-batch --max-time 60";
  gpu.kernel("find").takes(stalling(90000us, [](auto call) { return call == 20; }));
  const measured_state both = measure(sort_against_find);
  EXPECT_GE(both.time(cold).count, 400);
  EXPECT_THAT(both.number(mine), is_about(2));
  EXPECT_THAT(both.warning_kinds(), Not(Contains("stalls_counted")));
}

TEST_F(comparisons, on_the_host_allow_for_different_calls_in_a_sample) {
  usual_flags = "--max-time 0.05";
  const auto spin = [](double seconds) {
    return [seconds](launch&) {
      nvbench::cpu_timer timer;
      for (timer.start(); timer.get_duration() < seconds;) {
        timer.stop();
      }
    };
  };
  const auto measure_both = [&] {
    return measure_on_host([&](state& s) {
      s.exec(comparison{}.baseline("a", spin(40e-6)).candidate("mine", spin(5e-6)));
    });
  };
  // A busy host can make stalls recur, and the speed-up is then not of the typical times.
  const auto has_stalls = testing::Contains("stalls_counted");
  measured_state both = measure_both();
  for (int tries = 1; tries < 5 && testing::Value(both.warning_kinds(), has_stalls); ++tries) {
    both = measure_both();
  }
  EXPECT_THAT(both.number(mine), is_about(both.typical(host) / both.typical(host + "@mine"), 1e-6));
}

TEST_F(comparisons, a_wrong_candidate_loses_even_if_it_shares_the_output) {
  int output = 0;
  const auto writing = [&](int value, int from_round) {
    return sequence{}
        .measure([&output, value, from_round](launch& l) {
          kernels::sort(l);
          output = l.get_index() < from_round ? 1 : value;
        })
        .verify([&] { return output == 1; });
  };
  for (int attempt = 0; attempt < 8; ++attempt) {
    const measured_state three = measure([&](state& s) {
      s.exec(comparison{}
                 .baseline("cub", writing(1, 0))
                 .candidate("bad", writing(2, 5))
                 .candidate("mine", writing(1, 0)));
    });
    EXPECT_EQ(three.status, state_status::failed);
    EXPECT_THAT(three.reason, testing::MatchesRegex("'bad' lost: verification failed[^\n]*"));
    EXPECT_EQ(three.times.size(), 4U) << "a cold time and a launch cost for each of two";
    EXPECT_TRUE(three.has(mine) && !three.has("nv/candidate/bad/speedup/typical"));
  }
}

TEST_F(comparisons, a_losers_launch_error_is_not_blamed_on_another) {
  gpu.kernel("find").is_refused();
  const auto refused = [](launch& l) {
    kernels::find(l);
    throw std::runtime_error{"refused"};
  };
  const measured_state both = measure([&](state& s) {
    s.exec(comparison{}.baseline("bad", refused).candidate("mine", kernels::sort));
  });
  EXPECT_EQ(both.reason, "'bad' lost: refused");
  EXPECT_THAT(both.typical(cold + "@mine"), is_about(40e-6));
}

TEST_F(comparisons, mistakes_are_named) {
  const auto reason = [&](const std::function<comparison()>& make) {
    return measure([&](state& s) { s.exec(make()); }).reason;
  };
  const auto based = [] { return comparison{}.baseline("a", kernels::sort); };
  EXPECT_THAT(reason(based), HasSubstr("at least one candidate"));
  EXPECT_THAT(reason([&] { return based().candidate("a", kernels::sort); }),
              HasSubstr("named 'a'"));
  EXPECT_THAT(reason([&] { return based().baseline("b", kernels::sort); }),
              HasSubstr("one baseline"));
  EXPECT_THAT(reason([&] { return based().candidate("", kernels::sort); }),
              HasSubstr("needs a name"));
}

/// `sort` is 1.25 times as slow as `find`, on a GPU whose speed swings by `drift` every few
/// seconds.
struct drifting : program_test {
  struct record {
    double covered = 0;
    double median_reach = 0;
    double widest_reach = 0;
  };

  record speedups(double drift, int runs, const std::function<measured_state()>& run_once,
                  const std::string& tag) {
    std::mt19937 random{1};
    std::vector<double> reaches;
    double covered = 0;
    for (int run = 0; run < runs; ++run) {
      const double period = std::uniform_real_distribution{2.0, 5.0}(random);
      const double start = std::uniform_real_distribution{0.0, period}(random);
      const auto swinging = [=](auto time) {
        return [=](const fake_cuda::kernel_run& now) {
          return time * (1 + drift * std::sin(2 * M_PI * (start + now.time.count()) / period));
        };
      };
      gpu.noise(0.005).kernel("sort").takes(swinging(1000us));
      gpu.kernel("find").takes(swinging(800us));
      const measured_state result = run_once();
      covered +=
          result.number(tag + "/low") <= 1.25 && 1.25 <= result.number(tag + "/high") ? 1 : 0;
      reaches.push_back(result.number(tag + "/high") / result.number(tag) - 1);
    }
    std::sort(reaches.begin(), reaches.end());
    const record found{covered / runs, reaches[reaches.size() / 2], reaches.back()};
    std::printf("drift %g: %g covered; half-width %g, at most %g\n", drift, found.covered,
                found.median_reach, found.widest_reach);
    return found;
  }
};

TEST_F(drifting, a_comparison_covers_the_truth_narrowly) {
  usual_flags = "-d 0 --no-batch --max-time 600 --timeout 600";  // Only precision ends a run.
  gpu.paced();  // On the virtual clock, the first look would come after many periods.
  const record found = speedups(
      0.02, 60, [&] { return measure(sort_against_find); }, mine);
  EXPECT_GE(found.covered, 0.93);
  EXPECT_LE(found.widest_reach, 0.005);
}

TEST_F(drifting, a_baseline_value_allows_for_what_happens_between_two_states) {
  add([](state& s) { s.exec(s.get_int64("Mine") == 1 ? kernels::find : kernels::sort); })
      .add_int64_axis("Mine", {0, 1})
      .set_baseline("Mine", "0");
  const auto pair = [&] { return run("--target-samples 200").states.at(1); };
  EXPECT_LE(speedups(0, 10, pair, "nv/speedup/typical").median_reach, 0.01);
  EXPECT_GE(speedups(0.005, 30, pair, "nv/speedup/typical").covered, 0.9);
  EXPECT_GE(speedups(0.03, 30, pair, "nv/speedup/typical").covered, 0.9);
}

using spot_checks = program_test;

TEST_F(spot_checks, catch_a_kernel_that_is_wrong_once_in_fifty_calls) {
  const auto racy = [](state& s) {
    bool is_right = true;
    s.exec(sequence{}.measure([&](launch& l) { is_right = l.get_index() % 50 != 25; }).verify([&] {
      return is_right;
    }));
  };
  EXPECT_EQ(measure(racy, "--target-samples 60").status, state_status::ok);
  EXPECT_THAT(measure(racy, "--target-samples 60 --verify-share 100").reason,
              HasSubstr("after iteration 26"));
  usual_flags = "--max-time 0 --min-samples 50000";
  EXPECT_THAT(measure_on_host(racy, "--verify-share 50").reason, HasSubstr("verification failed"));
}

TEST_F(spot_checks, keep_to_their_share_and_to_no_period) {
  double timed = 0;
  double checking = 0;
  int64_t index = 0;
  std::vector<int64_t> checked;
  const auto spin = [](double& total) {
    nvbench::cpu_timer timer;
    for (timer.start(); timer.get_duration() < 20e-6;) {
      timer.stop();
    }
    total += timer.get_duration();
  };
  const auto body = [&](state& s) {
    s.set_verify_share(0.2).exec(
        sequence{}.measure([&](launch& l) { index = l.get_index(), spin(timed); }).verify([&] {
          checked.push_back(index), spin(checking);
        }));
  };
  usual_flags = "--max-time 0 --min-samples 2000";
  measure_on_host(body);
  std::adjacent_difference(checked.begin(), checked.end(), checked.begin());
  EXPECT_GT(std::set(checked.begin(), checked.end()).size(), 5U);
  // Each check takes 20 us or more, whatever else the machine does.
  EXPECT_LE(20e-6 * static_cast<double>(checked.size() - 2), 0.3 * timed + 0.25 * checking);
}

}  // namespace
}  // namespace harness
