#pragma once

// Runs a benchmark program inside the test's process, on the fake runtime, and reads its JSON.

#include <gmock/gmock.h>

#include <chrono>
#include <functional>
#include <map>
#include <nvbench/nvbench.cuh>
#include <string>
#include <vector>

#include "fake_cuda/fake_gpu.hpp"
#include "nvbench_like/core/state_result.hpp"
#include "support/kernels.hpp"

namespace harness {

using namespace std::chrono_literals;
using nvbench::launch;
using nvbench::sequence;
using nvbench::state;
using nvbench::internal::state_status;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using strings = std::vector<std::string>;

inline const std::string cold = "nv/cold/time/gpu";
inline const std::string batch = "nv/batch/time/gpu";
inline const std::string span = "nv/trace/time/span";
inline const std::string busy = "nv/trace/time/busy";
inline const std::string host = "nv/cpu_only/time/cpu";

/// One state of a result file. Asking for a tag that it lacks throws.
struct measured_state : nvbench::internal::state_result {
  std::string name;

  [[nodiscard]] bool has(const std::string& tag) const;
  [[nodiscard]] std::string text(const std::string& tag, const std::string& key = "value") const;
  [[nodiscard]] const nvbench::internal::timing& time(const std::string& metric) const;
  [[nodiscard]] double number(const std::string& tag) const { return std::stod(text(tag)); }
  [[nodiscard]] double typical(const std::string& metric) const {
    return time(metric).typical->typical;
  }
  /// The kinds of its warnings, without hints; of one time only, if `metric` names it.
  [[nodiscard]] strings warning_kinds(const std::string& metric = {}) const;
  /// The messages of that kind, a line each.
  [[nodiscard]] std::string message(const std::string& kind) const;
};

struct run_result {
  int exit_code = 0;
  std::string out, err;
  std::vector<measured_state> states;

  [[nodiscard]] strings names() const;
  [[nodiscard]] strings statuses() const;
};

/// A number within `share` of `truth`.
inline auto is_about(double truth, double share = 1e-3) {
  return testing::DoubleNear(truth, truth * share);
}

/// A test with two fake GPUs, on which `sort` takes 40 us. Its benchmarks last until its end.
class program_test : public testing::Test {
public:
  program_test();
  ~program_test() override;

protected:
  using body = std::function<void(state&)>;

  static nvbench::benchmark_base& add(body function, const std::string& name = "bench");
  static nvbench::benchmark_base& add_sort();

  /// Runs the command line as it is, with words split at spaces. It reads no states.
  static run_result call(const std::string& flags);
  /// Runs `usual_flags` and then `flags`, and reads the states.
  run_result run(const std::string& flags = {});
  /// The same for a run of one state.
  measured_state run_one(const std::string& flags = {});
  /// Runs `function` as the only benchmark.
  measured_state measure(body function, const std::string& flags = {});
  measured_state measure_sort(const std::string& flags = {});
  measured_state measure_on_host(body function, const std::string& flags = {});
  /// What `main` does last: destroys the benchmarks and resets the device.
  static void finalize();

  /// The logged launches, memsets and other calls that `wanted` names, in order.
  [[nodiscard]] strings calls_of(const strings& wanted) const;

  fake_gpu gpu;
  std::string usual_flags = "-d 0 --stopping-criterion sample-count --target-samples 20 --no-batch";
};

/// The same with the default criterion and with batches, cut short.
inline const std::string with_batches = "-d 0 --max-time 0.01 --min-samples 60";

}  // namespace harness
