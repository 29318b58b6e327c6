#pragma once

#include "nvbench_like/app/main.hpp"

/// The steps of a `main` that uses no macro.
namespace nvbench::detail {

/// A template, so that only a program that calls it is isolated.
template <typename Unused = void>
void main_initialize(int /*argc*/, char** /*argv*/) {
  static_cast<void>(&internal::main_steps::before_main<Unused>::start);
}

template <typename Char>
std::vector<std::string> main_convert_args(int argc, Char* const* argv) {
  return {argv, argv + argc};
}

inline void main_print_preamble(option_parser& parser) {
  internal::main_steps::print_preamble(parser);
}

inline void main_run_benchmarks(option_parser& parser) {
  internal::main_steps::run_benchmarks(parser);
}

inline void main_print_epilogue(option_parser& parser) {
  internal::main_steps::print_epilogue(parser);
}

inline void main_print_results(option_parser& parser) {
  internal::main_steps::print_results(parser);
}

inline void main_finalize() { internal::main_steps::finalize(); }

}  // namespace nvbench::detail
