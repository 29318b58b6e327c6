#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <map>
#include <random>
#include <set>

#include "tests/plan/program.hpp"

namespace nvbench::internal {
namespace {

struct identity : testing::Test, program {
  [[nodiscard]] std::vector<uint64_t> ids() const { return ids_in(plan()); }
};

std::size_t distinct(const std::vector<uint64_t>& ids) {
  return std::set<uint64_t>{ids.begin(), ids.end()}.size();
}

TEST_F(identity, ids_are_those_that_result_files_already_hold) {
  add("scan", {types("T", {"I32"}), powers("N", {20}), floats("F", {0.5, 0.5})});
  EXPECT_THAT(ids(), ElementsAre(0x272106c0f5b222a0U, 0xd39983c23a75a637U));
}

TEST_F(identity, a_state_keeps_its_id_however_it_is_spelt) {
  add("a", {powers("N", {3, 4}), floats("F", {0.1, 1.0 / 3})});
  const uint64_t id = ids().back();
  wanted.global.axes = {dash_a("N", "16"), dash_a("F", "0.33333")};
  EXPECT_THAT(ids(), ElementsAre(id));
  benchmarks.push_front(add("a", {ints("Other", {1})}));
  select("1");
  EXPECT_THAT(ids(), ElementsAre(id));
}

TEST_F(identity, repeats_get_ids_of_their_own) {
  add("a", {ints("N", {1, 1}), floats("F", {1.000001, 1.000002})});
  benchmarks.push_back(benchmarks[0]);
  const auto all = ids();
  EXPECT_EQ(distinct(all), 8U);
  select("1");
  EXPECT_EQ(ids(), std::vector(all.begin() + 4, all.end()));
  select("1");
  select("0");
  select("0");
  EXPECT_EQ(distinct(ids()), 16U);
}

TEST_F(identity, a_group_differs_only_on_the_baselines_axis) {
  add("a", {powers("N", {3, 4, 3}), strings("S", {"x", "y"})}).baseline = {"N", "3"};
  const auto roles = [&] {
    std::map<uint64_t, char> groups;
    std::string text;
    for (const job& task : plan().jobs) {
      text += groups.emplace(task.group, 'a' + groups.size()).first->second;
      text += task.is_baseline ? "* " : " ";
    }
    return text;
  };
  EXPECT_EQ(roles(), "a* a a b* b b ");
  wanted.global.axes = {dash_a("N", "[3,8]")};
  EXPECT_EQ(roles(), "a a* b b* ");
  wanted.global.axes = {dash_a("N", "16")};
  EXPECT_EQ(roles(), "a b ");
  select("a");
  select("a").axes = {dash_a("N", "8")};
  EXPECT_EQ(roles(), "a b c* d* ");
}

TEST_F(identity, the_fingerprint_covers_what_is_measured_but_not_where) {
  auto& spec = add("a", {ints("N", {1, 2})});
  spec.is_cpu_only = false;
  spec.options = {{"input", "PATH", "", ""}};
  std::vector<uint64_t> seen{plan().fingerprint};
  gpus = 4;
  wanted.global.devices = std::vector{3};
  wanted.shard = shard{1, 2};
  EXPECT_EQ(plan().fingerprint, seen[0]);
  const auto expect_new = [&] {
    seen.push_back(plan().fingerprint);
    EXPECT_EQ(distinct(seen), seen.size());
  };
  wanted.global.axes = {dash_a("N", "[2,1]")};
  expect_new();
  wanted.global.setting_values = {{"cache", "warm"}};
  expect_new();
  wanted.global.criterion_params = {{"precision", "1"}};
  expect_new();
  wanted.global.options = {{"input", "a.bin"}};
  expect_new();
  wanted.global.metrics = {"x"};
  expect_new();
  wanted.method = "nvbench";
  expect_new();
}

struct states_file : identity {
  states_file() {
    add("a", {ints("N", {1, 2})});
    add("b", {ints("M", {1, 2})});
    for (const uint64_t id : ids()) {
      hex.push_back(hex_text(id));
    }
    wanted.states_file = testing::TempDir() + "states-" + std::to_string(getpid());
  }
  ~states_file() override { std::remove(wanted.states_file.c_str()); }

  run_plan plan_from(const std::string& content) {
    std::ofstream{wanted.states_file, std::ios::binary} << content;
    return plan();
  }

  words hex;
};

TEST_F(states_file, selects_in_the_plans_order) {
  const auto kept = plan_from("\xEF\xBB\xBF" + hex[3] + "\r\n\r\n  " + hex[2] + " \n" + hex[3]);
  EXPECT_THAT(names_in(kept), ElementsAre("M=1", "M=2"));
  EXPECT_EQ(kept.jobs[0].index, 2U);
  EXPECT_EQ(kept.total_states, 4U);
  EXPECT_EQ(kept.benchmarks[0].last_job, 0U);
  EXPECT_EQ(kept.benchmarks[1].last_job, 2U);
}

TEST_F(states_file, takes_names_as_they_are_printed) {
  EXPECT_THAT(names_in(plan_from("b [M=2]\na N=1 # why\n")), ElementsAre("N=1", "M=2"));
  EXPECT_THAT(names_in(plan_from("N=2\n" + hex[2])), ElementsAre("N=2", "M=1"));
}

TEST_F(states_file, is_refused_with_the_cause) {
  EXPECT_REFUSED(plan(), wanted.states_file + ": the file cannot be read: No such file");
  EXPECT_REFUSED(plan_from("\n \r\n# a comment\n"), "lists no state");
  EXPECT_EQ(plan_from(hex[0] + "  # why\n").jobs.size(), 1U);
  EXPECT_REFUSED(plan_from(hex[0] + "\n0123456789ABCDEF\n"),
                 "no state 0123456789abcdef (1 of the 2");
  EXPECT_REFUSED(plan_from(hex[0] + "\nb N=1\n"), "line 2: this run has no state b N=1");
  EXPECT_REFUSED(plan_from(hex[0] + '\0' + hex[1]), "line 1");
  EXPECT_REFUSED(plan_from(hex[0] + "\n" + std::string(1000, '0')), "line 2");
}

/// Up to three benchmarks, often with one name, repeated values, a zip, a constraint or a baseline.
program random_program(unsigned seed) {
  std::mt19937 random{seed};
  program made;
  for (auto left = 1 + random() % 3; left > 0; --left) {
    auto& spec = made.add(random() % 2 == 0 ? "a" : "b");
    const bool is_zipped = random() % 2 == 0;
    std::size_t size = 0;
    for (const std::string name : {"A", "B", "C"}) {
      size = is_zipped && name == "C" ? size : 1 + random() % 5;
      std::vector<int64_t> values(size);
      std::generate(values.begin() + 1, values.end(), [&] { return random() % 6; });
      spec.axes.get_axes().push_back(ints(name, values));
    }
    if (is_zipped) {
      spec.zips = {{"B", "C"}};
    }
    if (random() % 2 == 0) {
      spec.constraints = {
          [](const named_values& at) { return at.get_int64("A") <= at.get_int64("C"); }};
    }
    if (random() % 2 == 0) {
      spec.baseline = {random() % 2 == 0 ? "A" : "B", "0"};
    }
  }
  return made;
}

words states_by_plain_loops(const benchmark_spec& spec) {
  const auto& axes = spec.axes.get_axes();
  words names;
  for (std::size_t c = 0; c < axes[2].get_size(); ++c) {
    for (std::size_t b = 0; b < axes[1].get_size(); ++b) {
      for (std::size_t a = 0; a < axes[0].get_size(); ++a) {
        if ((spec.zips.empty() || b == c) &&
            (spec.constraints.empty() || axes[0].get_value(a) <= axes[2].get_value(c))) {
          names.push_back("A=" + axes[0].get_input_string(a) + " B=" + axes[1].get_input_string(b) +
                          " C=" + axes[2].get_input_string(c));
        }
      }
    }
  }
  return names;
}

struct plan_property : testing::Test {
  template <typename Check>
  static void for_random_programs(const Check& check) {
    for (unsigned seed = 0; seed < 100 && !HasFailure(); ++seed) {
      SCOPED_TRACE(seed);
      check(random_program(seed));
    }
  }
};

TEST_F(plan_property, count_and_order_are_those_of_plain_loops) {
  for_random_programs([](const program& made) {
    words expected;
    for (const auto& spec : made.benchmarks) {
      const words own = states_by_plain_loops(spec);
      EXPECT_EQ(count_configurations(spec), own.size());
      expected.insert(expected.end(), own.begin(), own.end());
    }
    EXPECT_EQ(made.states(), expected);
  });
}

TEST_F(plan_property, ids_are_unique_and_outlive_selection_and_axis_order) {
  for_random_programs([](program made) {
    const auto whole = made.plan();
    const auto names = names_in(whole);
    EXPECT_EQ(distinct(ids_in(whole)), names.size());
    std::set<uint64_t> expected;
    for (std::size_t i = whole.benchmarks.back().first_job; i < names.size(); ++i) {
      if (names[i].find("B=0") != std::string::npos) {
        expected.insert(whole.jobs[i].id);
      }
    }
    const auto& axis = made.benchmarks.back().axes.get_axis("B");
    std::string zeros = "[0";
    for (std::size_t i = 1; i < axis.get_size(); ++i) {
      zeros += axis.get_input_string(i) == "0" ? ",0" : "";
    }
    auto& axes = made.benchmarks.back().axes.get_axes();
    std::reverse(axes.begin(), axes.end());
    made.select(std::to_string(made.benchmarks.size())).axes = {dash_a("B", zeros + "]")};
    made.benchmarks.push_front(made.add("new", {ints("A", {0})}));
    const auto ids = ids_in(made.plan());
    EXPECT_EQ(std::set(ids.begin(), ids.end()), expected);
  });
}

TEST_F(plan_property, shards_are_an_even_partition_that_keeps_groups_whole) {
  for_random_programs([](program made) {
    constexpr double largest_group = 5;
    const std::size_t total = made.plan().jobs.size();
    const auto count = static_cast<int64_t>(1 + total % 7);
    const double most_off = std::any_of(made.benchmarks.begin(), made.benchmarks.end(),
                                        [](const auto& spec) { return spec.baseline.has_value(); })
                                ? largest_group
                                : 1;
    std::vector<int> times_run(total);
    std::map<uint64_t, int64_t> shard_of_group;
    for (int64_t index = 1; index <= count; ++index) {
      made.wanted.shard = shard{index, count};
      const auto part = made.plan();
      EXPECT_NEAR(part.jobs.size(), static_cast<double>(total) / count, most_off);
      for (const job& task : part.jobs) {
        ++times_run.at(task.index);
        EXPECT_EQ(shard_of_group.emplace(task.group, index).first->second, index);
      }
    }
    EXPECT_THAT(times_run, testing::Each(1));
  });
}

TEST_F(plan_property, a_shard_is_the_same_on_any_devices) {
  for_random_programs([](program made) {
    made.benchmarks[0].is_cpu_only = false;
    made.wanted.shard = shard{2, 3};
    const auto on_one = ids_in(made.plan());
    made.gpus = 4;
    const auto on_all = ids_in(made.plan());
    EXPECT_EQ(std::set(on_all.begin(), on_all.end()), std::set(on_one.begin(), on_one.end()));
    made.wanted.global.devices = std::vector{3};
    EXPECT_EQ(ids_in(made.plan()), on_one);
  });
}

TEST_F(identity, spare_shards_are_empty) {
  add("a");
  wanted.shard = shard{2, 1'000'000};
  EXPECT_THAT(ids(), IsEmpty());
  EXPECT_EQ(plan().benchmarks.size(), 1U);
}

}  // namespace
}  // namespace nvbench::internal
