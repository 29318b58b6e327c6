#pragma once

#include <exception>
#include <iosfwd>
#include <string>
#include <vector>

#include "nvbench_like/app/option_parser.hpp"

#pragma GCC visibility push(default)
/// What the macros below expand to.
namespace nvbench::internal::main_steps {

/// Under isolation the first process never returns from this: it supervises copies of itself. It
/// does nothing if it is part of a library that some other program has loaded.
struct isolation {
  isolation();
};

/// To name `start` has the loader build it before the executable's other static objects, so that
/// none of the user's code runs in the supervisor.
template <typename = void>
struct [[gnu::visibility("hidden")]] before_main {
  static isolation start;
};
template <typename Unused>
[[gnu::init_priority(101)]] isolation before_main<Unused>::start;

void print_preamble(option_parser& parser);
void run_benchmarks(option_parser& parser);
void print_epilogue(option_parser& parser);
void print_results(option_parser& parser);
/// Writes the JSON of the run that `benchmarks` were part of.
void print_json(std::ostream& out, const std::vector<std::string>& argv,
                const std::vector<std::unique_ptr<benchmark_base>>& benchmarks);
/// Destroys the registered benchmarks, and then the CUDA context if a GPU was used.
void finalize();
int exit_code();
/// Prints the exception being handled, and returns the exit code for it.
int report_exception();

}  // namespace nvbench::internal::main_steps
#pragma GCC visibility pop

// Define any of these macros before including this header, or #undef and define it again after.
// docs/migrating.md gives their order and the scopes of the variables that they declare.

#ifndef NVBENCH_MAIN_INITIALIZE_CUSTOM_PRE
#define NVBENCH_MAIN_INITIALIZE_CUSTOM_PRE(argc, argv) static_cast<void>(0)
#endif

#ifndef NVBENCH_MAIN_INITIALIZE_CUSTOM_POST
#define NVBENCH_MAIN_INITIALIZE_CUSTOM_POST(argc, argv) static_cast<void>(0)
#endif

#ifndef NVBENCH_MAIN_CUSTOM_ARGC_ARGV_HANDLER
#define NVBENCH_MAIN_CUSTOM_ARGC_ARGV_HANDLER(argc, argv) static_cast<void>(0)
#endif

#ifndef NVBENCH_MAIN_CUSTOM_ARGS_HANDLER
#define NVBENCH_MAIN_CUSTOM_ARGS_HANDLER(args) static_cast<void>(0)
#endif

#ifndef NVBENCH_MAIN_PARSE_CUSTOM_PRE
#define NVBENCH_MAIN_PARSE_CUSTOM_PRE(parser, args) static_cast<void>(0)
#endif

#ifndef NVBENCH_MAIN_PARSE_CUSTOM_POST
#define NVBENCH_MAIN_PARSE_CUSTOM_POST(parser) static_cast<void>(0)
#endif

#ifndef NVBENCH_MAIN_FINALIZE_CUSTOM_PRE
#define NVBENCH_MAIN_FINALIZE_CUSTOM_PRE() static_cast<void>(0)
#endif

#ifndef NVBENCH_MAIN_FINALIZE_CUSTOM_POST
#define NVBENCH_MAIN_FINALIZE_CUSTOM_POST() static_cast<void>(0)
#endif

#ifndef NVBENCH_MAIN_CATCH_EXCEPTIONS_CUSTOM
#define NVBENCH_MAIN_CATCH_EXCEPTIONS_CUSTOM
#endif

// Opens two scopes, which NVBENCH_MAIN_FINALIZE closes.
// clang-format off
#ifndef NVBENCH_MAIN_INITIALIZE
#define NVBENCH_MAIN_INITIALIZE(argc, argv)                                  \
  static_cast<void>(&::nvbench::internal::main_steps::before_main<>::start); \
  {                                                                          \
    NVBENCH_MAIN_INITIALIZE_CUSTOM_PRE(argc, argv);                          \
    {                                                                        \
      NVBENCH_MAIN_INITIALIZE_CUSTOM_POST(argc, argv)
#endif

#ifndef NVBENCH_MAIN_FINALIZE
#define NVBENCH_MAIN_FINALIZE()                      \
      NVBENCH_MAIN_FINALIZE_CUSTOM_PRE();            \
    }                                                \
    ::nvbench::internal::main_steps::finalize();     \
    NVBENCH_MAIN_FINALIZE_CUSTOM_POST();             \
  }                                                  \
  static_cast<void>(0)
#endif
// clang-format on

// The arguments may name an `args` of the caller, so they are read before this one is declared.
#ifndef NVBENCH_MAIN_PARSE
#define NVBENCH_MAIN_PARSE(argc, argv)                             \
  NVBENCH_MAIN_CUSTOM_ARGC_ARGV_HANDLER(argc, argv);               \
  std::vector<std::string> nvbench_words((argv), (argv) + (argc)); \
  std::vector<std::string> args = std::move(nvbench_words);        \
  NVBENCH_MAIN_CUSTOM_ARGS_HANDLER(args);                          \
  ::nvbench::option_parser parser;                                 \
  NVBENCH_MAIN_PARSE_CUSTOM_PRE(parser, args);                     \
  parser.parse(args);                                              \
  NVBENCH_MAIN_PARSE_CUSTOM_POST(parser)
#endif

#ifndef NVBENCH_MAIN_PRINT_PREAMBLE
#define NVBENCH_MAIN_PRINT_PREAMBLE(parser) ::nvbench::internal::main_steps::print_preamble(parser)
#endif

#ifndef NVBENCH_MAIN_RUN_BENCHMARKS
#define NVBENCH_MAIN_RUN_BENCHMARKS(parser) ::nvbench::internal::main_steps::run_benchmarks(parser)
#endif

#ifndef NVBENCH_MAIN_PRINT_EPILOGUE
#define NVBENCH_MAIN_PRINT_EPILOGUE(parser) ::nvbench::internal::main_steps::print_epilogue(parser)
#endif

#ifndef NVBENCH_MAIN_PRINT_RESULTS
#define NVBENCH_MAIN_PRINT_RESULTS(parser) ::nvbench::internal::main_steps::print_results(parser)
#endif

#ifndef NVBENCH_MAIN_CATCH_EXCEPTIONS
#define NVBENCH_MAIN_CATCH_EXCEPTIONS                           \
  catch (...) {                                                 \
    return ::nvbench::internal::main_steps::report_exception(); \
  }
#endif

#ifndef NVBENCH_MAIN_BODY
#define NVBENCH_MAIN_BODY(argc, argv)    \
  NVBENCH_MAIN_INITIALIZE(argc, argv);   \
  {                                      \
    NVBENCH_MAIN_PARSE(argc, argv);      \
    NVBENCH_MAIN_PRINT_PREAMBLE(parser); \
    NVBENCH_MAIN_RUN_BENCHMARKS(parser); \
    NVBENCH_MAIN_PRINT_EPILOGUE(parser); \
    NVBENCH_MAIN_PRINT_RESULTS(parser);  \
  }                                      \
  NVBENCH_MAIN_FINALIZE();               \
  return ::nvbench::internal::main_steps::exit_code()
#endif

#ifndef NVBENCH_MAIN
#define NVBENCH_MAIN                                                     \
  int main(int argc, char** argv) try { NVBENCH_MAIN_BODY(argc, argv); } \
  NVBENCH_MAIN_CATCH_EXCEPTIONS_CUSTOM NVBENCH_MAIN_CATCH_EXCEPTIONS
#endif
