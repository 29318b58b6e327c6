#pragma once

#include <nlohmann/json_fwd.hpp>

#include "nvbench_like/core/job.hpp"
#include "nvbench_like/core/state_result.hpp"
#include "nvbench_like/store/json_stream.hpp"

/// The one encoding of a state's result: an item of `states` in docs/result-format.md.
namespace nvbench::internal {

/// The settings that NVBench gives as members of both a benchmark and a state.
void write_json_settings(json_stream& json, const settings& values);

/// The members of a state's object.
void write_state(json_stream& json, const benchmark_spec& spec, const job& task,
                 const state_result& outcome);

/// Settings that the object lacks are taken from `planned`. Throws a std::exception for an object
/// that `write_state` cannot have made.
state_result read_state(const nlohmann::json& object, const settings& planned);

}  // namespace nvbench::internal
