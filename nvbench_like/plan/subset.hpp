#pragma once

#include <string>

#include <vector>
#include "nvbench_like/core/job.hpp"
#include "nvbench_like/core/types.hpp"

namespace nvbench::internal {

/// Keeps the jobs of a whole plan that are in `part`, if there is one, and in `states_file`, unless
/// that is empty. Throws usage_error if the file is unreadable, empty or lists an unknown state.
void keep_subset(run_plan& plan, const std::optional<shard>& part, const std::string& states_file);

/// The ids in a file that has one a line: at least one, sorted and distinct. Throws usage_error.
std::vector<uint64_t> read_state_ids(const std::string& path);

}  // namespace nvbench::internal
