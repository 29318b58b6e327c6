#pragma once

#include "nvbench_like/core/job.hpp"
#include "nvbench_like/core/result.hpp"
#include "nvbench_like/report/json_stream.hpp"

namespace nvbench::internal {

/// The settings that NVBench gives as members of both a benchmark and a state.
void write_json_settings(json_stream& json, const settings& values);

/// One item of a benchmark's `states`.
void write_json_state(json_stream& json, const benchmark_spec& spec, const job& task,
                      const result& outcome);

}  // namespace nvbench::internal
