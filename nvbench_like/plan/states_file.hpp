#pragma once

#include <string>
#include <vector>

#include "nvbench_like/core/job.hpp"

namespace nvbench::internal {

/// For each job of a whole plan, whether a line of the file has its id or its name. Throws
/// usage_error if the file is unreadable, is empty or lists an unknown state.
std::vector<bool> listed_jobs(const run_plan& plan, const std::string& path);

}  // namespace nvbench::internal
