#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "nvbench_like/app/option_parser.hpp"
#include "nvbench_like/app/planned_run.hpp"
#include "nvbench_like/core/request.hpp"

namespace nvbench::internal {

/// What a command line has set in motion.
class session {
public:
  static session& of(option_parser& parser) { return *parser.m_session; }

  /// Answers a query such as --help at once. Otherwise it makes the plan and opens the outputs.
  void start(std::vector<std::string> arguments);

  std::vector<std::string> args;
  /// Identifies the benchmarks' code. If it is empty, the executable's fingerprint does.
  std::string build;
  /// The plan's benchmarks, with the command line applied.
  std::vector<std::unique_ptr<benchmark_base>> benchmarks;

  /// Null if there is nothing to run.
  [[nodiscard]] planned_run* run() { return m_run ? &*m_run : nullptr; }

private:
  request m_wanted;
  run_plan m_plan;
  std::optional<planned_run> m_run;
};

}  // namespace nvbench::internal
