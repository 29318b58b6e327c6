#pragma once

#include <optional>
#include <vector>

namespace nvbench::internal {

struct two_modes {
  double lower = 0;
  double upper = 0;
  double upper_share = 0;
};

/// The relative change from the early samples to the late ones, if they trend beyond their noise.
std::optional<double> find_drift(const std::vector<double>& samples);

/// The two groups that the samples fall into, if they do. Two levels of a timer's grid do not
/// count as groups.
std::optional<two_modes> find_two_modes(const std::vector<double>& samples);

/// What slow samples must add to the mean to count as stalls, as a share of the usual time.
inline constexpr double least_stall_share = 0.1;

/// Samples that take far longer than the usual one, and keep coming back.
struct stalls {
  double share = 0;     ///< Of the samples.
  double slowdown = 0;  ///< Their mean over the usual time.
  double added = 0;     ///< To the mean, as a share of the usual time.
};

/// The stalls in the samples, if they add a tenth to the mean even without the longest, and without
/// `excused` seconds for which something else is to blame. A stall takes `least_gap` longer or
/// more. With `modes`, the stalls are the upper mode, however near it is and however common.
std::optional<stalls> find_stalls(const std::vector<double>& samples, double least_gap,
                                  double excused, const std::optional<two_modes>& modes = {});

}  // namespace nvbench::internal
