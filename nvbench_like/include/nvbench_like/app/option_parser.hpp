#pragma once

#include <memory>
#include <string>
#include <vector>

#include "nvbench_like/bench/benchmark_base.hpp"

namespace nvbench::internal {
class session;
}  // namespace nvbench::internal

#pragma GCC visibility push(default)
namespace nvbench {

/// The `parser` of the main hooks: a command line, and the run that it asks for.
struct option_parser {
  option_parser();
  ~option_parser();
  option_parser(const option_parser&) = delete;
  option_parser& operator=(const option_parser&) = delete;

  /// `args[0]` is the program. --help, --list and the like are answered here, and leave nothing to
  /// run. Throws std::runtime_error for bad usage.
  void parse(std::vector<std::string> args);
  void parse(int argc, const char* const* argv);

  [[nodiscard]] const std::vector<std::string>& get_args() const;
  /// The selected benchmarks, with the command line applied. A hook may change their settings.
  [[nodiscard]] std::vector<std::unique_ptr<benchmark_base>>& get_benchmarks();

private:
  friend internal::session;

  std::shared_ptr<internal::session> m_session;  ///< Not shared, but quicker to compile.
};

}  // namespace nvbench
#pragma GCC visibility pop
