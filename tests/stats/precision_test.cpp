#include <gmock/gmock.h>

#include <cstdio>
#include <set>

#include "nvbench_like/stats/estimate.hpp"
#include "nvbench_like/stats/precision_criterion.hpp"
#include "nvbench_like/stats/series.hpp"
#include "streams.hpp"

namespace stats_test {
namespace {

using namespace nvbench::internal;

struct simulated_run {
  std::vector<double> samples;
  double seconds = 0;
  bool has_met_noise = false;
};

/// Samples until the criterion is finished, with 30 us of overhead for each sample.
simulated_run simulate(const stream_model& model, std::uint64_t seed,
                       const nvbench::criterion_params& params = {},
                       bool settles_for_noise = false) {
  simulated_run run;
  stream kernel{model, seed};
  precision_criterion criterion{[&run] { return 1000 + run.seconds; }};
  criterion.settles_for_noise = settles_for_noise;
  criterion.initialize(params);
  while (!criterion.is_finished()) {
    run.samples.push_back(kernel.next());
    run.seconds += run.samples.back() + 30e-6;
    criterion.add_measurement(run.samples.back());
  }
  run.has_met_noise = criterion.has_met_noise();
  return run;
}

/// The truth is the time without outliers. They only add time, so they bias even a clipped mean:
/// here by about 0.04%, which costs the narrowest intervals some coverage.
TEST(precision, intervals_cover_the_truth) {
  constexpr int runs = 300;
  for (const double time : {2e-6, 20e-6, 200e-6, 5e-3}) {
    double squared_errors = 0;
    double covered = 0;
    double seconds = 0;
    std::vector<double> half_widths;
    for (std::uint64_t seed = 0; seed < runs; ++seed) {
      const simulated_run run = simulate({time, 0.02, 0, 0.01}, seed);
      const interval found = estimate_typical(run.samples, default_precision).time;
      squared_errors += std::pow(found.typical / time - 1, 2);
      covered += found.low <= time && time <= found.high ? 1 : 0;
      seconds += run.seconds;
      half_widths.push_back(found.high - found.typical);
    }
    const double error = std::sqrt(squared_errors / runs);
    std::printf("%6g us: rms error %.2f%%, coverage %.1f%%, %.0f ms\n", time * 1e6, 100 * error,
                100 * covered / runs, 1e3 * seconds / runs);
    EXPECT_LE(error, 0.0025) << time;
    EXPECT_LE(median_of(half_widths), std::max(5 * error * time, stream_model{}.step)) << time;
    EXPECT_GE(covered / runs, 0.93) << time;
  }
}

TEST(precision, intervals_allow_for_correlated_noise) {
  int covered = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const interval found =
        estimate_typical(simulate({100e-6, 0.01, 0.9}, seed).samples, default_precision).time;
    covered += found.low <= 100e-6 && 100e-6 <= found.high ? 1 : 0;
  }
  EXPECT_GE(covered, 93);
}

/// A host body of 1 ms whose time wanders by 3%, and forgets its level in 5 to 50 ms.
TEST(precision, settling_for_the_machines_noise_is_quick_and_still_covers_the_truth) {
  constexpr int runs = 200;
  for (const double correlation : {0.8, 0.95, 0.98}) {
    double covered = 0;
    double seconds = 0;
    for (std::uint64_t seed = 0; seed < runs; ++seed) {
      const simulated_run run = simulate({1e-3, 0.03, correlation}, seed, {}, true);
      const interval narrow = typical_of(run.samples);
      const interval found = run.has_met_noise ? widened_for_wander(narrow) : narrow;
      covered += found.low <= 1e-3 && 1e-3 <= found.high ? 1 : 0;
      seconds += run.seconds;
    }
    std::printf("correlation %g: coverage %.1f%%, %.0f ms\n", correlation, 100 * covered / runs,
                1e3 * seconds / runs);
    EXPECT_GE(covered / runs, 0.93) << correlation;
    EXPECT_LT(seconds / runs, 0.5) << correlation;
  }
}

TEST(precision, first_looks_at_40_samples_and_50_ms) {
  EXPECT_EQ(simulate({5e-3, 0}, 1).samples.size(), 40U);
  EXPECT_NEAR(simulate({20e-6, 0.001}, 1).seconds, 0.05, 60e-6);
}

TEST(precision, looks_again_after_three_tenths_more_or_one_tenth_once_it_is_narrow) {
  const auto counts_at_the_end = [](const stream_model& model) {
    std::set<std::size_t> counts;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      const simulated_run run = simulate(model, seed);
      EXPECT_TRUE(estimate_typical(run.samples, default_precision).converged) << seed;
      counts.insert(run.samples.size());
    }
    return counts;
  };
  EXPECT_THAT(counts_at_the_end({1.5e-3, 0.02}),
              testing::AllOf(testing::IsSupersetOf({189U, 245U}), testing::Each(testing::Ge(87U))));
  EXPECT_THAT(counts_at_the_end({1.5e-3, 0.002}), testing::IsSupersetOf({40U, 44U, 48U}));
}

TEST(precision, gives_up_at_max_time) {
  EXPECT_NEAR(simulate({1e-3, 0.2}, 1).seconds, 1, 2e-3);
  EXPECT_NEAR(simulate({1e-3, 0.2}, 1, {{"max-time", 2}}).seconds, 2, 2e-3);
  EXPECT_EQ(simulate({0.3, 0}, 1).samples.size(), 4U);
}

TEST(precision, a_looser_one_stops_sooner) {
  EXPECT_LT(simulate({1e-3, 0.2}, 1, {{"precision", 0.1}}).seconds, 0.5);
}

TEST(precision, refuses_senseless_parameters) {
  EXPECT_THROW(simulate({}, 1, {{"precision", 0}}), std::runtime_error);
  EXPECT_THROW(simulate({}, 1, {{"max-time", std::nan("")}}), std::runtime_error);
}

}  // namespace
}  // namespace stats_test
