#include "nvbench_like/core/range.hpp"
#include "tests/plan/program.hpp"

namespace nvbench::internal {
namespace {

struct sweep : testing::Test, program {};

TEST_F(sweep, runs_devices_then_types_last_fastest_then_values_first_fastest) {
  add("a", {types("T", {"I8", "I16"}), types("U", {"F32", "F64"}), ints("N", {1, 2}),
            strings("S", {"x", "y"})})
      .is_cpu_only = false;
  gpus = 2;
  const auto names = states();
  ASSERT_EQ(names.size(), 32U);
  EXPECT_EQ(names[1], "Device=0 T=I8 U=F32 N=2 S=x");
  EXPECT_EQ(names[2], "Device=0 T=I8 U=F32 N=1 S=y");
  EXPECT_EQ(names[4], "Device=0 T=I8 U=F64 N=1 S=x");
  EXPECT_EQ(names[8], "Device=0 T=I16 U=F32 N=1 S=x");
  EXPECT_EQ(names[16], "Device=1 T=I8 U=F32 N=1 S=x");
}

TEST_F(sweep, new_values_replace_an_axis_and_its_spelling) {
  add("a", {powers("N", {4}), floats("F", {1}), strings("S", {"x"})});
  EXPECT_THAT(states_with({dash_a("N", "1e6"), dash_a("F", "[.5,2]"), dash_a("S", "a,b")}),
              ElementsAre("N=1000000 F=0.5 S=a,b", "N=1000000 F=2 S=a,b"));
  EXPECT_THAT(states_with({dash_a("N", "1"), dash_a_pow2("N", "3")}), ElementsAre("N=2^3 F=1 S=x"));
  EXPECT_REFUSED(states_with({dash_a("N", "4K")}), "benchmark 'a': -a N=4K: '4K' is not");
  EXPECT_REFUSED(states_with({dash_a("N", "2^4")}), "exponents, as in 'N[pow2]=10'");
  EXPECT_REFUSED(states_with({dash_a_pow2("N", "63")}), "from 0 to 62");
  EXPECT_REFUSED(states_with({dash_a_pow2("F", "1")}), "[pow2] needs an int64 axis");
  EXPECT_REFUSED(states_with({dash_a("F", "nan")}), "'nan' is not a number");
}

TEST_F(sweep, a_type_axis_keeps_its_values_and_their_order) {
  add("a", {types("T", {"I8", "pair<int, int>", "F32"})});
  EXPECT_THAT(states_with({dash_a("T", "[F32,pair<int, int>]")}),
              ElementsAre("T=pair<int, int>", "T=F32"));
  EXPECT_FALSE(plan().benchmarks[0].spec.axes.get_axis("T").get_is_active(0));
  EXPECT_REFUSED(states_with({dash_a("T", "f32")}), "no type 'f32'; did you mean 'F32'?");
}

TEST_F(sweep, values_that_are_off_come_on_only_by_name) {
  add("a", {types("T", {"I8", "I16"}), powers("N", {1, 30})}).off_by_default = {{"T", "I16"},
                                                                                {"N", "30"}};
  EXPECT_THAT(states(), ElementsAre("T=I8 N=2^1"));
  EXPECT_EQ(count_configurations(benchmarks[0]), 1U);
  EXPECT_THAT(states_with({dash_a("T", "I16")}), ElementsAre("T=I16 N=2^1"));
  EXPECT_THAT(states_with({dash_a_pow2("N", "30")}), ElementsAre("T=I8 N=2^30"));
}

TEST_F(sweep, a_zip_takes_the_place_of_its_first_axis) {
  add("a", {ints("M", {1, 2}), strings("S", {"x", "y"}), ints("N", {5, 6})}).zips = {{"N", "M"}};
  EXPECT_THAT(states(), ElementsAre("M=1 S=x N=5", "M=2 S=x N=6", "M=1 S=y N=5", "M=2 S=y N=6"));
}

TEST_F(sweep, rows_of_a_zip_are_selected_or_all_replaced) {
  add("a", {powers("M", {1, 1, 2}), floats("F", {0.5, 1.0 / 3, 0.5})}).zips = {{"M", "F"}};
  EXPECT_THAT(states_with({dash_a("M", "2")}), ElementsAre("M=2^1 F=0.5", "M=2^1 F=0.33333"));
  EXPECT_THAT(states_with({dash_a("F", "0.33333")}), ElementsAre("M=2^1 F=0.33333"));
  EXPECT_THAT(states_with({dash_a("M", "[2,4]"), dash_a("F", "0.5")}),
              ElementsAre("M=2^1 F=0.5", "M=2^2 F=0.5"));
  EXPECT_THAT(states_with({dash_a("M", "[7,8]"), dash_a("F", "[1,2]")}),
              ElementsAre("M=7 F=1", "M=8 F=2"));
  EXPECT_REFUSED(states_with({dash_a("M", "7")}), "zipped, and no row has the value '7'");
}

TEST_F(sweep, a_zip_may_hold_types) {
  add("a", {types("T", {"I8", "I16"}), types("U", {"F32", "F64"}), ints("N", {1, 2})}).zips = {
      {"T", "U", "N"}};
  EXPECT_THAT(states(), ElementsAre("T=I8 U=F32 N=1", "T=I16 U=F64 N=2"));
  EXPECT_THAT(states_with({dash_a("U", "F64")}), ElementsAre("T=I16 U=F64 N=2"));
}

TEST_F(sweep, a_zip_may_be_a_wide_table) {
  auto& spec = add("a");
  spec.zips.emplace_back();
  for (char name = 'A'; name <= 'L'; ++name) {
    spec.axes.get_axes().push_back(ints({name}, range(1, 100)));
    spec.zips[0].push_back({name});
  }
  const auto names = states();
  ASSERT_EQ(names.size(), 100U);
  EXPECT_THAT(names.back(), AllOf(testing::StartsWith("A=100 "), testing::EndsWith(" L=100")));
}

TEST_F(sweep, constraints_and_the_type_filter_remove_states) {
  auto& spec = add("a", {types("T", {"I8", "I16"}), types("U", {"I8", "I16"}), ints("N", {1, 2})});
  spec.instantiated = {true, true, false, true};
  spec.constraints = {
      [](const named_values& at) { return at.get_string("U") == "I8" || at.get_int64("N") > 1; }};
  EXPECT_THAT(states(),
              ElementsAre("T=I8 U=I8 N=1", "T=I8 U=I8 N=2", "T=I8 U=I16 N=2", "T=I16 U=I16 N=2"));
  EXPECT_EQ(count_configurations(spec), 4U);
  EXPECT_REFUSED(states_with({dash_a("T", "I16"), dash_a("N", "1")}), "there is no state to run");
}

TEST_F(sweep, a_constraint_that_throws_is_named_with_its_state) {
  add("a", {ints("N", {1})}).constraints = {
      [](const named_values& at) { return at.get_int64("M") > 0; }};
  EXPECT_REFUSED(plan(), "benchmark 'a': a constraint threw at [N=1]: no value is named 'M'");
  EXPECT_EQ(count_configurations(benchmarks[0]), 1U);
}

TEST_F(sweep, a_wrong_registration_is_refused_only_when_selected) {
  using mistake = void (*)(benchmark_spec&);
  const std::vector<std::pair<mistake, std::string>> cases{
      {[](auto& spec) {
         spec.mistakes = {"one", "two"};
       },
       "benchmark 'bad': one; two"},
      {[](auto& spec) { spec.name.resize(4097, 'x'); }, "4097 bytes"},
      {[](auto& spec) { spec.axes.get_axes()[1].set_name("M"); }, "two axes are named 'M'"},
      {[](auto& spec) { spec.axes.get_axes()[1] = ints("N", {}); }, "'N' has no values"},
      {[](auto& spec) {
         spec.zips = {{"M", "K"}};
       },
       "'M' has 2 values and 'K' has 1"},
      {[](auto& spec) {
         spec.zips = {{"M", "Size"}};
       },
       "there is no axis 'Size'"},
      {[](auto& spec) { spec.zips = {words{"M"}}; }, "at least two axes"},
      {[](auto& spec) {
         spec.zips = {{"M", "N"}, {"N", "M"}};
       },
       "zipped twice"},
      {[](auto& spec) {
         spec.baseline = {"M", "3"};
       },
       "the baseline: axis 'M' has no value '3'"},
      {[](auto& spec) {
         spec.off_by_default = {{"Z", "1"}};
       },
       "off by default: there is no axis"},
      {[](auto& spec) {
         spec.options.assign(2, {"in", "", "", ""});
       },
       "--in is declared twice"},
      {[](auto& spec) { spec.settings.stopping_criterion = "stdrl"; }, "did you mean 'stdrel'?"},
      {[](auto& spec) {
         spec.settings.criterion_params = {{"max-noise", -1.0}};
       },
       "0 or more"},
      {[](auto& spec) {
         spec.settings.criterion_params = {{"min-r2", "1"}};
       },
       "of type float64"}};
  for (const auto& refusal : cases) {
    program other;
    other.add("good");
    refusal.first(other.add("bad", {ints("M", {1, 2}), ints("N", {1, 2}), ints("K", {1})}));
    EXPECT_REFUSED(other.plan(), refusal.second);
    EXPECT_NO_THROW(count_configurations(other.benchmarks[1]));
    other.select("good");
    EXPECT_EQ(other.states().size(), 1U);
  }
}

TEST_F(sweep, too_many_states_are_refused_before_cuda_starts) {
  const auto thousand = range(1, 1000);
  auto& spec = add("a", {ints("A", thousand), ints("B", thousand), ints("C", thousand)});
  spec.is_cpu_only = false;
  EXPECT_REFUSED(plan(), "1000000000 states; the limit is 1000000");
  EXPECT_EQ(count_configurations(spec), 1'000'000'000U);

  int tries = 0;
  spec.constraints = {[&](const named_values&) { return ++tries < 0; }};
  EXPECT_REFUSED(plan(), "1000000000 combinations; the limit is 5000000 before constraints");
  EXPECT_EQ(count_configurations(spec), 1'000'000'000U);
  EXPECT_EQ(tries, 0);
  EXPECT_EQ(cuda_starts, 0);
  EXPECT_EQ(count_configurations(add("b", std::vector(7, ints("A", thousand)))), SIZE_MAX);
}

TEST_F(sweep, the_limit_counts_what_is_left_on_all_benchmarks_and_devices) {
  auto& spec =
      add("a", {types("T", {"I8", "I16"}), ints("A", range(1, 1000)), ints("B", range(1, 1000))});
  spec.is_cpu_only = false;
  spec.instantiated = {true, true};
  EXPECT_REFUSED(plan(), "between 1000001 and 2000000 states");
  spec.instantiated = {false, true};
  EXPECT_EQ(plan().jobs.size(), 1'000'000U);
  gpus = 2;
  EXPECT_REFUSED(plan(), "2000000 states; the limit is 1000000");
  add("b");
  EXPECT_REFUSED(plan(), "at least 1000001 states");
}

}  // namespace
}  // namespace nvbench::internal
