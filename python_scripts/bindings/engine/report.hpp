#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "nvbench_like/core/job.hpp"
#include "nvbench_like/core/state_result.hpp"

namespace nvbench::internal::python {

/// A result as text, which Python may keep, copy and pickle until a Report takes it.
std::string encode_result(const state_result& outcome, int device);

/// Adds Report, which makes one run of states that were measured one by one.
void bind_report(nanobind::module_& module);

}  // namespace nvbench::internal::python
