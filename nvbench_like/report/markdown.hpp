#pragma once

#include <iosfwd>
#include <vector>

#include <string>
#include <string_view>
#include "nvbench_like/core/run_record.hpp"

namespace nvbench::internal {

/// The devices, the log and the results.
void write_markdown(std::ostream& out, const run_record& run);

/// `# Benchmark Results` and all below it.
void write_markdown_results(std::ostream& out, const run_record& run);

void write_device_list(std::ostream& out, const std::vector<device_record>& devices);

/// `configurations[i]` is the number of states that `benchmarks[i]` makes.
void write_benchmark_list(std::ostream& out, const std::vector<const benchmark_spec*>& benchmarks,
                          const std::vector<std::size_t>& configurations);

/// Markdown for a heading or a table cell that renders as exactly `text`. Scripts read it raw too,
/// so it has no `|` and no line break, and only what could be markup is escaped.
std::string markdown_text(std::string_view text);

/// A code span that shows `text`, whatever backticks it holds.
std::string markdown_code(std::string_view text);

}  // namespace nvbench::internal
