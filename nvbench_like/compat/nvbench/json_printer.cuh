#pragma once

#include "nvbench_like/app/main.hpp"

namespace nvbench {

/// Writes what --json does to a stream.
class json_printer {
public:
  explicit json_printer(std::ostream& out) : m_out{&out} {}

  void log_argv(const std::vector<std::string>& argv) { m_argv = argv; }
  /// Takes `parser.get_benchmarks()`, after they have run.
  void print_benchmark_results(const std::vector<std::unique_ptr<benchmark_base>>& benchmarks) {
    internal::main_steps::print_json(*m_out, m_argv, benchmarks);
  }

private:
  std::ostream* m_out;
  std::vector<std::string> m_argv;
};

}  // namespace nvbench
