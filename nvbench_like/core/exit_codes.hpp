#pragma once

/// How a benchmark executable ends. Where several apply, a signal wins, and then the lowest.
namespace nvbench::internal::exit_code {

inline constexpr int success = 0;
inline constexpr int usage_or_output = 1;
inline constexpr int state_failed = 2;
inline constexpr int no_gpu = 3;
inline constexpr int signal_base = 128;

}  // namespace nvbench::internal::exit_code
