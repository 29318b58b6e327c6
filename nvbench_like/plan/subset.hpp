#pragma once

#include <string>

#include "nvbench_like/core/job.hpp"

namespace nvbench::internal {

/// Keeps the jobs of a whole plan that are in `part`, if there is one, and in `states_file`, unless
/// that is empty. Throws what `listed_jobs` does.
void keep_subset(run_plan& plan, const std::optional<shard>& part, const std::string& states_file);

}  // namespace nvbench::internal
