#include <gmock/gmock.h>

#include "nvbench_like/report/quantity.hpp"
#include "tests/report/sample_run.hpp"

namespace nvbench::internal {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

sample_run run_of(std::vector<summary> summaries) {
  sample_run run;
  run.add_benchmark("b", {}, {});
  run.add_state(0, with_summaries(std::move(summaries)), no_device);
  return run;
}

TEST(units, follow_the_hint) {
  const auto text = [](const char* hint, const named_values::value_type& value) {
    return readable_text(quantity_of(hint), value);
  };
  EXPECT_EQ(text("duration", 1.2344e-6), "1.234 us");
  EXPECT_EQ(text("duration", 5e-10), "0.500 ns");
  EXPECT_EQ(text("duration", -2e-3), "-2.000 ms");
  EXPECT_EQ(text("duration", int64_t{4000}), "4000.000 s");
  EXPECT_EQ(text("item_rate", 999.0), "999.000");
  EXPECT_EQ(text("item_rate", 1.234e9), "1.234G");
  EXPECT_EQ(text("bytes", int64_t{1} << 40), "1024.000 GiB");
  EXPECT_EQ(text("bytes", 1536.0), "1.500 KiB");
  EXPECT_EQ(text("byte_rate", 1e3), "1.000 KB/s");
  EXPECT_EQ(text("frequency", 1.8e9), "1.800 GHz");
  EXPECT_EQ(text("sample_size", int64_t{100}), "100x");
  EXPECT_EQ(text("sample_size", 2.5), "2.5x");
  EXPECT_EQ(text("percentage", 0.0388), "3.88%");
  EXPECT_EQ(text("percentage", "high"), "high");
  EXPECT_EQ(text("furlongs", 1.234567), "1.2346");
  EXPECT_EQ(text("", int64_t{9007199254740993}), "9007199254740993");
}

TEST(columns, take_summaries_that_lack_a_part_or_repeat_a_tag) {
  summary unnamed{"unnamed"};
  unnamed.set_int64("value", 1);
  unnamed.set_int64("hint", 5);
  summary hidden = make_summary("hidden", "H", "", "", 1.0);
  hidden.set_int64("hide", 0);
  const sample_run run = run_of({make_summary("twice", "A", "", "", "first"),
                                 make_summary("twice", "A", "", "", "second"), unnamed, hidden,
                                 summary{"empty"}, make_summary("my/typical", "M", "", "", 2.0)});
  EXPECT_THAT(
      lines_of(run.csv()),
      ElementsAre(
          "Benchmark,Device,Device Name,Skipped,A,unnamed,empty,M,A #2,Status,Reason,Warnings",
          "b,,,No,first,1,,2,second,ok,,"));
  EXPECT_THAT(run.markdown(), HasSubstr("| first |       1 |       | 2 | second |\n"));
  EXPECT_THAT(run.terminal(), HasSubstr("  first        1         2.000  second\n"));
}

TEST(columns, give_each_cell_its_own_hint) {
  sample_run run = run_of({make_summary("t", "T", "duration", "", 2e-3)});
  run.add_state(0, with_summaries({make_summary("t", "T", "bytes", "", 2048.0)}), no_device);
  for (const auto& output : {run.markdown(), run.terminal()}) {
    EXPECT_THAT(output, testing::AllOf(HasSubstr("2.000 ms"), HasSubstr("2.000 KiB")));
  }
}

TEST(csv, never_lets_a_column_of_ours_shadow_a_users) {
  const sample_run run = run_of({make_summary("nv/memory/peak", "Peak", "bytes", "", int64_t{1}),
                                 make_summary("mine", "Peak", "bytes", "", int64_t{2}),
                                 make_summary("status", "Status", "", "", "fine")});
  EXPECT_THAT(lines_of(run.csv()),
              ElementsAre(testing::EndsWith("Peak (bytes),Status,Peak (bytes) #2,Status #2,Reason,"
                                            "Warnings"),
                          "b,,,No,2,fine,1,ok,,"));
}

TEST(csv, disarms_formulas_and_leaves_numbers_alone) {
  const auto field = [](const named_values::value_type& value) {
    const std::string line = lines_of(run_of({make_summary("t", "T", "", "", value)}).csv()).at(1);
    return line.substr(7, line.size() - 12);
  };
  EXPECT_EQ(field("=1+1"), "'=1+1");
  EXPECT_EQ(field("@SUM(A1)"), "'@SUM(A1)");
  EXPECT_EQ(field("-1+A1"), "'-1+A1");
  EXPECT_EQ(field("+A1"), "'+A1");
  EXPECT_EQ(field("\t=A1"), "\"'\t=A1\"");
  EXPECT_EQ(field("a;=A1"), "\"a;=A1\"");
  EXPECT_EQ(field("-1.5"), "-1.5");
  EXPECT_EQ(field(-2.5e-7), "-2.5e-07");
}

}  // namespace
}  // namespace nvbench::internal
