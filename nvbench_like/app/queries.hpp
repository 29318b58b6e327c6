#pragma once

#include <string>
#include <vector>

#include "nvbench_like/cli/parse.hpp"

namespace nvbench::internal {

struct query {
  const request& wanted;
  std::string program;
  const vocabulary& known;
  const std::vector<const benchmark_spec*>& registered;
};

/// Does what a command line asks for that runs no benchmark, and prints the answer.
void answer_query(const query& asked);

/// For --dry-run: the number of states, and bounds on the time that measuring them takes.
void print_forecast(const run_plan& plan);

}  // namespace nvbench::internal
