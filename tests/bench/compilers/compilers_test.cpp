#include <algorithm>

#include "support/harness.hpp"

namespace harness {
namespace {

using static_registrations = program_test;

// One test, because its end destroys what was registered before main.
TEST_F(static_registrations, all_run_from_both_compilers_and_so_do_the_examples) {
  gpu.kernel("increment").runs([](float* values, std::size_t count) {
    std::for_each(values, values + count, [](float& value) { value += 1; });
  });
  const run_result result = run("--smoke");
  EXPECT_EQ(result.exit_code, 0) << result.err;

  std::map<std::string, std::string> sizes;
  for (const measured_state& item : result.states) {
    if (!item.reason.empty()) {
      sizes[item.reason.substr(0, 4)] += item.reason.back();
    }
  }
  EXPECT_EQ(sizes["nvcc"], "11444888");
  EXPECT_EQ(sizes["host"], "11444888");
  EXPECT_EQ(gpu.kernel("apply").launches(), 8);
  EXPECT_GT(gpu.kernel("increment").launches(), 20);
  EXPECT_TRUE(gpu.live().empty()) << gpu.live();
}

}  // namespace
}  // namespace harness
