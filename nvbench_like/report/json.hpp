#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "nvbench_like/core/run_record.hpp"
#include "nvbench_like/store/json_stream.hpp"
#include "nvbench_like/store/sidecar_folders.hpp"

namespace nvbench::internal {

/// Stores `values` as the next file of the folder with that suffix, and returns its name relative
/// to the JSON file.
using sidecar_writer =
    std::function<std::string(std::string_view suffix, const std::vector<float>& values)>;

/// The result file of docs/result-format.md. With `sidecars`, every state's samples and clocks are
/// handed to it and named in a summary.
void write_json(std::ostream& out, const run_record& run, const sidecar_writer& sidecars = {},
                json_stream::layout style = json_stream::layout::indented);

void write_benchmark_list_json(std::ostream& out,
                               const std::vector<const benchmark_spec*>& benchmarks);

void write_device_list_json(std::ostream& out, const std::vector<device_record>& devices);

}  // namespace nvbench::internal
