#pragma once

#include <memory>
#include <vector>

#include "nvbench_like/bench/benchmark_base.hpp"
#include "nvbench_like/cli/parse.hpp"
#include "nvbench_like/core/run_record.hpp"
#include "nvbench_like/isolate/shared_page.hpp"

namespace nvbench::internal {

/// What --serve offers: the selected benchmarks, with the command line applied and no jobs.
struct service {
  request wanted;
  vocabulary known;
  run_info info;
  run_plan plan;
};

/// Connects to the socket and runs the states that each line from it asks for, until it closes.
/// `benchmarks` has one for each of the plan's. docs/command-line.md gives the protocol.
void serve(const service& offer, const std::vector<std::unique_ptr<benchmark_base>>& benchmarks,
           shared_page& page);

}  // namespace nvbench::internal
