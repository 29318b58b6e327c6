#include <gmock/gmock.h>

#include "nvbench_like/analyse/rates.hpp"
#include "nvbench_like/analyse/summaries.hpp"
#include "nvbench_like/analyse/tags.hpp"
#include "nvbench_like/analyse/time_writer.hpp"

namespace nvbench::internal {
namespace {

sample_set samples_of(std::vector<double> times, int64_t calls = 1) {
  return {times, times, std::vector<double>(times.size()), {{"", times}}, 0, calls};
}

TEST(times, are_of_one_call) {
  state_result outcome;
  const sample_set samples = samples_of({8, 8, 8, 8, 4, 12}, 4);
  const timing time = time_writer{outcome}.add(time_kind::host, samples.times, samples);
  EXPECT_EQ(time.mean, 2);
  EXPECT_EQ(time.min, 1);
  EXPECT_EQ(time.count, 6);
  EXPECT_NEAR(time.typical->typical, 2, 1e-3);
  EXPECT_NEAR(*time.noise, 0.3162, 1e-4);
}

TEST(times, are_named_by_how_often_their_tag_came_before) {
  state_result outcome;
  const auto add = [&](int exec, time_kind kind, const std::string& candidate = {}) {
    return time_writer{outcome, exec, candidate, !candidate.empty()}.add_mean(kind, 1, 1).metric;
  };
  EXPECT_EQ(add(0, time_kind::cold), "nv/cold/time/gpu");
  EXPECT_EQ(add(0, time_kind::cold, "mine"), "nv/cold/time/gpu@mine");
  EXPECT_EQ(add(1, time_kind::cold), "nv/cold/time/gpu#2");
  EXPECT_EQ(add(1, time_kind::cold, "mine"), "nv/cold/time/gpu#2@mine");
  EXPECT_EQ(add(1, time_kind::batch), "nv/batch/time/gpu");
}

TEST(rates, come_from_the_typed_time_whatever_became_of_its_summaries) {
  state_result outcome;
  const sample_set samples = samples_of({2, 2, 2});
  time_writer{outcome}.add(time_kind::cold, samples.times, samples);
  derive_rates(outcome, {{10, 0}, {}, {}});
  derive_rates(outcome, {{10, 0}, {}, {}});
  ASSERT_EQ(outcome.summaries.size(), 1U);
  EXPECT_EQ(outcome.summaries[0].get_float64("value"), 5);
}

TEST(summaries, of_an_interval_are_ours_and_hide_its_ends) {
  summary_list summaries;
  add_interval(summaries, time_tag({time_kind::cold}), "Time", "duration", "", {5, 4, 7});
  EXPECT_EQ(find_summary(summaries, "nv/cold/time/gpu/typical/high")->get_float64("value"), 7);
  EXPECT_TRUE(summaries.back().has_value("hide"));
  EXPECT_TRUE(is_addition(summaries.back().get_tag()));
  EXPECT_FALSE(is_addition("nv/cold/time/gpu/mean"));
}

}  // namespace
}  // namespace nvbench::internal
