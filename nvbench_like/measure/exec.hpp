#pragma once

#include <vector>

#include "nvbench_like/measure/round_steps.hpp"
#include "nvbench_like/measure/state_inputs.hpp"

namespace nvbench::internal {

/// Measures `rounds` in turn with the state's settings, and adds to its result. If one of several
/// throws, the state fails and the others' times are kept. `flags` are those of `exec_tag`.
void measure(state_inputs& inputs, state_result& outcome, const std::vector<round_steps>& rounds,
             unsigned flags);

}  // namespace nvbench::internal
