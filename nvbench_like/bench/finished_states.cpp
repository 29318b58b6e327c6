#include <utility>

#include "nvbench_like/bench/access.hpp"

namespace nvbench {

const std::vector<state>& benchmark_base::get_states() const {
  static const std::vector<state> none;
  if (!m_states) {
    return none;
  }
  if (!m_states->loaded) {
    const auto source = m_states->run.lock();
    if (!source) {
      throw internal::usage_error{"get_states() needs the parser that ran the benchmark"};
    }
    const internal::run_record run = (*source)();
    const internal::planned_benchmark& planned = run.plan.benchmarks[m_states->benchmark];
    std::vector<state> states;
    for (std::size_t position = planned.first_job; position < planned.last_job; ++position) {
      states.push_back(
          internal::access::make_state(*this, run.plan.jobs[position], run.result_of(position)));
    }
    m_states->loaded = std::move(states);
  }
  return *m_states->loaded;
}

std::vector<state>& benchmark_base::get_states() {
  if (!m_states) {
    m_states = std::make_shared<internal::finished_states>();
    m_states->loaded.emplace();
  }
  return const_cast<std::vector<state>&>(std::as_const(*this).get_states());
}

}  // namespace nvbench
