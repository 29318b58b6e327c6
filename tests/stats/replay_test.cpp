// Real samples: one copy benchmark, run twice on an RTX A6000 under NVBench's entropy criterion.

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "nvbench_like/stats/criterion_manager.hpp"
#include "nvbench_like/stats/estimate.hpp"
#include "nvbench_like/stats/shape.hpp"

namespace stats_test {
namespace {

using namespace nvbench::internal;

class replay : public testing::TestWithParam<int> {
protected:
  void SetUp() override {
    if (!std::filesystem::exists(m_folder)) {
      GTEST_SKIP() << m_folder << " is absent";
    }
  }

  [[nodiscard]] std::vector<double> samples(int run) const {
    std::ifstream file{m_folder + "/copy1d_run" + std::to_string(run) + ".json-bin/" +
                           std::to_string(GetParam()) + ".bin",
                       std::ios::binary};
    std::vector<double> values;
    for (float value = 0; file.read(reinterpret_cast<char*>(&value), sizeof value);) {
      values.push_back(value);
    }
    if (values.empty()) {
      throw std::runtime_error{"a sidecar is missing or empty"};
    }
    return values;
  }

private:
  std::string m_folder = PROJECT_ROOT "/../shared/results/copy";
};

TEST_P(replay, the_runs_agree_within_four_percent) {
  const double first = estimate_typical(samples(1), 0.005).time.typical;
  const double second = estimate_typical(samples(2), 0.005).time.typical;
  EXPECT_LE(std::max(first, second) / std::min(first, second), 1.04);
}

TEST_P(replay, the_coarse_grid_is_found) {
  EXPECT_EQ(timer_step(samples(1)), 1024e-9);
  EXPECT_EQ(timer_step(samples(2)), 1024e-9);
}

TEST_P(replay, no_series_drifts_steadily_or_has_two_modes) {
  for (const int run : {1, 2}) {
    EXPECT_FALSE(find_drift(samples(run))) << run;
    EXPECT_FALSE(find_two_modes(samples(run))) << run;
  }
}

/// Run 2 of state 7 steps down by 3.6% and partly recovers, which is no steady drift.
class replay_of_a_step : public replay {};

TEST_P(replay_of_a_step, it_does_not_converge_and_its_interval_widens) {
  const estimate steady = estimate_typical(samples(1), 0.005);
  const estimate stepping = estimate_typical(samples(2), 0.005);
  EXPECT_TRUE(steady.converged);
  EXPECT_FALSE(stepping.converged);
  EXPECT_GT(stepping.time.high - stepping.time.low, 4 * (steady.time.high - steady.time.low));
}

INSTANTIATE_TEST_SUITE_P(copy, replay_of_a_step, testing::Values(7));

TEST_P(replay, entropy_stops_where_nvbench_did) {
  auto& entropy = nvbench::criterion_manager::get().get_criterion("entropy");
  for (const int run : {1, 2}) {
    const auto recorded = samples(run);
    entropy.initialize({});
    std::size_t count = 0;
    while (count < recorded.size() && !(count >= 10 && entropy.is_finished())) {
      entropy.add_measurement(recorded[count++]);
    }
    EXPECT_TRUE(entropy.is_finished()) << run;
    EXPECT_EQ(count, recorded.size()) << run;
  }
}

INSTANTIATE_TEST_SUITE_P(copy, replay, testing::Range(0, 36));

}  // namespace
}  // namespace stats_test
