#pragma once

#include <string>
#include <vector>

#include "nvbench_like/core/run_record.hpp"

namespace nvbench::internal {

/// The jobs of one benchmark on one device, which share a table in Markdown.
struct section {
  int device = no_device;
  std::size_t first_job = 0;
  std::size_t last_job = 0;  ///< One past its last.
};

std::vector<section> sections_of(const run_plan& plan, const planned_benchmark& benchmark);

/// Empty for `no_device`.
std::string device_name(const run_info& info, int device);

/// Such as "copy [Device=0 N=2^20]", and printable.
std::string job_title(const run_plan& plan, std::size_t job_position);

}  // namespace nvbench::internal
