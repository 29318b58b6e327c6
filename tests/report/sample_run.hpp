#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "nvbench_like/analyse/summaries.hpp"
#include "nvbench_like/core/run_record.hpp"
#include "nvbench_like/report/console.hpp"
#include "nvbench_like/report/csv.hpp"
#include "nvbench_like/report/json.hpp"
#include "nvbench_like/report/markdown.hpp"

namespace nvbench::internal {

/// A made-up run, and its reports. No figure in it was measured.
struct sample_run {
  run_info info;
  run_plan plan;
  std::vector<state_result> results;
  mutable std::size_t reads = 0;

  sample_run();

  /// Starts a benchmark, to which the states that follow belong.
  benchmark_spec& add_benchmark(std::string name, std::vector<axis_base> axes = {},
                                std::vector<int> devices = {0});
  state_result& add_state(uint64_t point, state_result outcome, int device = 0);

  [[nodiscard]] run_record record() const;
  [[nodiscard]] std::vector<const benchmark_spec*> specs() const;

  [[nodiscard]] std::string json(const sidecar_writer& sidecars = {}) const;
  [[nodiscard]] std::string csv() const;
  [[nodiscard]] std::string markdown() const;
  [[nodiscard]] std::string terminal(int columns = 120, bool color = false) const;

  /// Takes a console through the whole run.
  void play(console& shown) const;
};

axis_base integer_axis(std::string name, std::vector<int64_t> values);
axis_base string_axis(std::string name, std::vector<std::string> values);

/// The cold summaries of a state that typically takes `seconds`, give or take 1%.
state_result timed(double seconds);
state_result with_summaries(std::vector<summary> summaries);
state_result ended(state_status status, std::string reason);

/// One of everything: each kind of axis, time, status and warning, on two GPUs and the host.
sample_run full_run();

/// Text that some format would obey, were it not escaped.
const std::vector<std::string>& awkward_texts();

/// One benchmark for each of `awkward_texts()`, with that text wherever a user can put one.
sample_run awkward_run();

std::vector<std::string> lines_of(const std::string& text);

}  // namespace nvbench::internal
