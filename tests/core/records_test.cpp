#include <unistd.h>

#include <cmath>
#include <fstream>
#include <numeric>

#include "nvbench_like/core/fingerprint.hpp"
#include "nvbench_like/core/host_machine.hpp"
#include "nvbench_like/core/job.hpp"
#include "nvbench_like/core/setting_fields.hpp"
#include "nvbench_like/core/state_result.hpp"
#include "nvbench_like/core/type_strings.hpp"
#include "tests/core/support.hpp"

struct incomplete_type;

namespace nvbench::internal {
namespace {

TEST(host_cpu_name, tells_arm_processors_apart) {
  const auto name_in = [](const char* cpuinfo) {
    const std::string path = testing::TempDir() + "cpuinfo" + std::to_string(getpid());
    std::ofstream{path} << cpuinfo;
    std::string name = host_cpu_name(path.c_str());
    std::remove(path.c_str());
    return name;
  };
  EXPECT_EQ(name_in("processor\t: 0\nmodel\t\t: 1\nmodel name\t: AMD EPYC\n"), "AMD EPYC");
  EXPECT_EQ(name_in("processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f\n"),
            "Arm implementer 0x41 part 0xd4f");
  EXPECT_EQ(name_in("model name\t: ARMv8 Processor\nCPU implementer\t: 0x41\nCPU part\t: 0xd42\n"),
            "Arm implementer 0x41 part 0xd42");
}

TEST(named_values, keep_their_first_order_and_their_last_value) {
  named_values values{{"b", int64_t{1}}, {"a", 0.5}};
  values.append({{"b", "text"}, {"c", int64_t{3}}});
  values.remove_value("a");
  EXPECT_THAT(values.get_names(), ElementsAre("b", "c"));
  EXPECT_EQ(values.get_string("b"), "text");
  EXPECT_REFUSED(values.get_float64("c"), "'c' is of type int64, not float64");
  EXPECT_REFUSED(values.get_value("a"), "no value is named 'a'");
}

TEST(suggestion, offers_near_names_or_else_a_short_list) {
  EXPECT_EQ(suggest("elments", {"T", "Elements"}), "; did you mean 'Elements'?");
  EXPECT_EQ(suggest("zzzzzz", {"T", "Elements"}), "; choose from 'T', 'Elements'");
  EXPECT_THAT(suggest("zzzzzz", words(9, "a")), testing::EndsWith("'a', ..."));
  EXPECT_EQ(suggest("a", {}), "");
}

TEST(exception_text, describes_any_type) {
  const auto text_of = [](auto thrown) {
    try {
      throw thrown;
    } catch (...) {
      return describe_current_exception();
    }
  };
  EXPECT_EQ(text_of(std::logic_error{"why"}), "why");
  EXPECT_EQ(text_of("why"), "why");
  EXPECT_EQ(text_of(7), "an exception of type int");
}

TEST(axis, a_power_of_two_is_named_by_its_exponent) {
  const axis_base axis{"N", {3, 62}, int64_axis_flags::power_of_two};
  EXPECT_EQ(axis.get_input_string(0), "3");
  EXPECT_EQ(axis.get_description(0), "2^3 = 8");
  EXPECT_EQ(std::get<int64_t>(axis.get_value(1)), int64_t{1} << 62);
}

TEST(axis, refuses_what_no_state_can_hold) {
  EXPECT_REFUSED(axis_base("N", {63}, int64_axis_flags::power_of_two), "from 0 to 62, not 63");
  EXPECT_REFUSED(axis_base("F", std::vector{std::nan("")}), "not a number");
  EXPECT_REFUSED(axis_base("F", std::vector<double>(1'000'001)), "1000001 values");
  EXPECT_REFUSED(axis_base("S", words{std::string(4097, 'x')}), "4097 bytes; the limit is 4096");
}

axes_metadata four_axes() {
  axes_metadata axes;
  axes.get_axes() = {{"T", words{"I32", "F32"}, words(2)},
                     {"U", words{"I8", "I16", "I64"}, words(3)},
                     {"N", {10, 20}, int64_axis_flags::power_of_two},
                     {"F", std::vector{0.5, 1.0 / 3}}};
  return axes;
}

TEST(point, names_a_value_of_each_axis) {
  const auto axes = four_axes();
  const uint64_t point = 1 + 2 * (2 + 3 * (0 + 2 * 1));
  EXPECT_EQ(state_name(axes, {0, 0, point, 0, 0, 1, false}),
            "Device=1 T=F32 U=I64 N=2^10 F=0.33333");
  EXPECT_EQ(state_name(axes, {0, 0, 0, 0, 0, no_device, false}), "T=I32 U=I8 N=2^10 F=0.5");
  EXPECT_EQ(axis_values(axes, point).get_int64("N"), 1024);
  EXPECT_EQ(type_config_index(axes, 1), 3U);
  EXPECT_REFUSED(axes.get_int64_axis("F"), "of type float64, not int64");
}

TEST(point, has_one_digit_for_tied_axes) {
  auto axes = four_axes();
  tie_axes(axes, 0, 2);
  EXPECT_THAT(value_indices(axes, 1 + 2 * (2 + 3 * 0)), ElementsAre(1, 2, 1, 0));
  EXPECT_THAT(value_indices(axes, 0 + 2 * (1 + 3 * 1)), ElementsAre(0, 1, 0, 1));
}

TEST(fingerprint, keeps_fields_apart) {
  EXPECT_NE(fingerprint{}.add("ab").add("c").value(), fingerprint{}.add("a").add("bc").value());
  EXPECT_EQ(hex_text(0xab), "00000000000000ab");
}

TEST(setting_field, sets_only_what_is_allowed) {
  settings values;
  find_setting("graph").set(values, int64_t{1});
  find_setting("cache").set(values, "warm");
  EXPECT_TRUE(values.graph);
  EXPECT_EQ(cache_mode(values), "warm");
  EXPECT_REFUSED(find_setting("min_samples").set(values, int64_t{-5}), "0 or more, not '-5'");
  EXPECT_REFUSED(find_setting("timeout").set(values, std::nan("")), "a number");
  EXPECT_REFUSED(find_setting("timeout").set(values, "1"), "of type float64");
  EXPECT_REFUSED(find_setting("timer").set(values, "events|cupti"), "one of");
  EXPECT_EQ(values.min_samples, 10);
}

TEST(settings, derive_what_was_not_set) {
  settings values;
  EXPECT_EQ(cache_mode(values), "cold");
  EXPECT_EQ(state_deadline(values), 600);
  values.sustained = 900;
  EXPECT_EQ(state_deadline(values), 1500);
  values.sustained = 0;
  values.method = "nvbench";
  values.timeout = 100;
  EXPECT_EQ(cache_mode(values), "dirty");
  EXPECT_EQ(state_deadline(values), 1000);
}

TEST(criterion, follows_the_method_then_the_parameters_then_the_name) {
  const auto known = built_in_criteria();
  settings values;
  EXPECT_EQ(choose_criterion(values, known).name, "precision");
  values.method = "nvbench";
  EXPECT_EQ(choose_criterion(values, known).name, "stdrel");
  values.criterion_params.set_float64("min-r2", 0.5);
  EXPECT_EQ(choose_criterion(values, known).name, "entropy");
  values.criterion_params.set_float64("min-time", 1);
  EXPECT_REFUSED(choose_criterion(values, known), "no stopping criterion has");
  values.stopping_criterion = "stdrel";
  EXPECT_REFUSED(choose_criterion(values, known), "has no parameter 'min-r2'");
}

TEST(result, thins_samples_evenly_and_in_order) {
  std::vector<float> samples(1024);
  std::iota(samples.begin(), samples.end(), 0.0F);
  const auto kept = thinned(samples);
  ASSERT_EQ(kept.size(), 512U);
  EXPECT_EQ(kept[511], 1022);
  EXPECT_THAT(thinned({3, 1}), ElementsAre(3, 1));
}

TEST(result, a_skip_is_no_failure) {
  EXPECT_FALSE(is_failure(state_status::skipped));
  EXPECT_TRUE(is_failure(state_status::timed_out));
  EXPECT_EQ(status_name(state_status::timed_out), "timed_out");
}

TEST(type_strings, name_built_in_constant_and_other_types) {
  EXPECT_EQ(type_strings<uint16_t>::input_string(), "U16");
  EXPECT_EQ(type_strings<enum_type<true>>::input_string(), "1");
  EXPECT_EQ(type_strings<incomplete_type>::input_string(), "incomplete_type");
  EXPECT_EQ(demangle<wrapped_type<int>>(), "nvbench::wrapped_type<int>");
}

static_assert(
    std::is_same_v<tl::cartesian_product<type_list<type_list<int, long>, type_list<char, bool>>>,
                   type_list<type_list<int, char>, type_list<int, bool>, type_list<long, char>,
                             type_list<long, bool>>>);

}  // namespace
}  // namespace nvbench::internal
