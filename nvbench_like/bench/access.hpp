#pragma once

#include <set>

#include "nvbench_like/bench/benchmark_manager.hpp"
#include "nvbench_like/bench/state.hpp"
#include "nvbench_like/core/job.hpp"
#include "nvbench_like/measure/state_inputs.hpp"

namespace nvbench::internal {

/// All that a `state` owns.
struct state_data {
  job task;
  state_result outcome;
  state_inputs inputs{};
  std::set<std::string> default_strings{};  ///< What `get_string_or_default` has referred to.
};

/// The library's way into the private parts of the public types.
struct access {
  static benchmark_spec& spec(benchmark_base& benchmark) { return *benchmark.m_spec; }
  static const benchmark_spec& spec(const benchmark_base& benchmark) { return *benchmark.m_spec; }
  static const generator_family& generators(const benchmark_base& benchmark) {
    return benchmark.m_generators;
  }

  /// `outcome` holds only settings for a state that is to run, and all for one that has run.
  static state make_state(const benchmark_base& benchmark, const job& task, state_result outcome) {
    return {benchmark, std::make_shared<state_data>(state_data{task, std::move(outcome)})};
  }
  static state_data& data_of(const state& current) { return *current.m_data; }

  static void forget_benchmarks() { benchmark_manager::get().m_benchmarks.clear(); }
};

}  // namespace nvbench::internal
