// What holds for every format. After a deliberate change, run with APPROVE=1 and review the diff.

#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <locale>
#include <map>

#include "nvbench_like/core/version.hpp"
#include "tests/report/sample_run.hpp"

namespace nvbench::internal {
namespace {

void expect_approved(const std::string& name, const std::string& output) {
  const std::string path = PROJECT_ROOT "/tests/report/approved/" + name;
  if (std::getenv("APPROVE") != nullptr) {
    std::ofstream{path, std::ios::binary} << output;
    GTEST_SKIP() << "rewrote " << path;
  }
  std::ostringstream approved;
  approved << std::ifstream{path, std::ios::binary}.rdbuf();
  EXPECT_EQ(output, approved.str()) << path;
}

/// So that a release changes no approved file.
std::string with_version_zero(std::string json) {
  std::size_t at = json.find("\"nvbench\": {");
  for (const std::string key : {"major", "minor", "patch", "string", "version"}) {
    at = json.find('"' + key + "\": ", at) + key.size() + 4;
    json.replace(at, json.find(',', at) - at, json[at] == '"' ? "\"0.0.0\"" : "0");
  }
  return json;
}

TEST(approved, json) {
  std::map<std::string_view, int> counts;
  const std::string json = full_run().json([&](std::string_view suffix, const auto& /*values*/) {
    return "out.json" + std::string{suffix} + "/" + std::to_string(counts[suffix]++) + ".bin";
  });
  EXPECT_THAT(json, testing::HasSubstr(std::string{"\"version\": \""} + version_text));
  expect_approved("run.json", with_version_zero(json));
}

TEST(approved, csv) { expect_approved("run.csv", full_run().csv()); }
TEST(approved, markdown) { expect_approved("run.md", full_run().markdown()); }
TEST(approved, terminal) { expect_approved("terminal.txt", full_run().terminal(140)); }
TEST(approved, narrow_terminal) { expect_approved("terminal_narrow.txt", full_run().terminal(64)); }
TEST(approved, awkward_csv) { expect_approved("awkward.csv", awkward_run().csv()); }
TEST(approved, awkward_markdown) { expect_approved("awkward.md", awkward_run().markdown()); }

TEST(approved, benchmark_lists) {
  const sample_run run = full_run();
  std::ostringstream markdown;
  std::ostringstream json;
  write_benchmark_list(markdown, run.specs(), {6, 3, 2, 1});
  write_benchmark_list_json(json, run.specs());
  expect_approved("benchmarks.md", markdown.str());
  expect_approved("benchmarks.json", json.str());
}

TEST(approved, device_list) {
  std::ostringstream json;
  write_device_list_json(json, {sample_run{}.info.devices.front()});
  expect_approved("devices.json", json.str());
}

std::string every_format(const sample_run& run) {
  return run.json() + run.csv() + run.markdown() + run.terminal();
}

TEST(every_format, ignores_the_locale) {
  struct decimal_commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::string expected = every_format(full_run());
  const std::locale before = std::locale::global({std::locale::classic(), new decimal_commas});
  const std::string output = every_format(full_run());
  std::locale::global(before);
  EXPECT_EQ(output, expected);
}

TEST(every_format, reads_each_result_a_few_times_however_many_there_are) {
  sample_run run;
  run.add_benchmark("b");
  for (int i = 0; i < 100; ++i) {
    run.add_state(0, timed(1e-3));
  }
  every_format(run);
  EXPECT_EQ(run.reads, (1 + 2 + 4 + 3) * run.results.size());
}

TEST(every_format, replaces_what_is_not_utf8) {
  sample_run run;
  run.add_benchmark("caf\xe9", {string_axis("S", {"\xff"})});
  run.add_state(0, with_summaries({make_summary("t", "cut\xe2\x82", "", "", "\x9b")}));
  for (const auto& output : {run.json(), run.csv(), run.markdown(), run.terminal()}) {
    EXPECT_THAT(output, testing::HasSubstr("caf\uFFFD"));
    EXPECT_THAT(output, testing::HasSubstr("cut\uFFFD"));
    EXPECT_EQ(output.find_first_of("\xe9\xff\x9b"), std::string::npos);
  }
}

TEST(every_format, takes_a_run_with_nothing_in_it) {
  sample_run run;
  run.info.devices.clear();
  EXPECT_THAT(run.json(), testing::EndsWith("\"devices\": null,\n  \"benchmarks\": null\n}\n"));
  EXPECT_EQ(run.csv(), "Benchmark,Device,Device Name,Skipped,Status,Reason,Warnings\n");
  EXPECT_THAT(run.markdown(), testing::EndsWith("```\n```\n\n# Benchmark Results\n"));
  EXPECT_EQ(run.terminal(), "0 states\n");
}

TEST(every_format, keeps_a_table_that_outgrows_memory) {
  constexpr int64_t states = 1500;
  const std::string filler(1000, 'x');
  sample_run run;
  run.add_benchmark("long");
  for (int64_t i = 0; i < states; ++i) {
    run.add_state(0, with_summaries({make_summary("t", "T", "", "", std::to_string(i) + filler)}));
  }
  for (const auto& output : {run.csv(), run.markdown(), run.terminal()}) {
    std::size_t at = 0;
    for (int64_t i = 0; i < states; ++i) {
      at = output.find(std::to_string(i) + 'x', at);
      ASSERT_NE(at, std::string::npos) << i;
    }
  }
}

}  // namespace
}  // namespace nvbench::internal
