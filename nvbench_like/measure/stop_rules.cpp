#include "nvbench_like/measure/stop_rules.hpp"

#include <algorithm>

#include "nvbench_like/stats/criterion_manager.hpp"

namespace nvbench::internal {

criterion_rule::criterion_rule(const exec_context& exec)
    : m_criterion{&criterion_manager::get().get_criterion(exec.plan.used.criterion)},
      m_params{exec.config().criterion_params},
      m_min_samples{static_cast<std::size_t>(exec.config().min_samples)} {
  restart();
}

criterion_rule::criterion_rule(const exec_context& exec, double max_time)
    : m_criterion{&m_own.emplace()},
      m_min_samples{static_cast<std::size_t>(exec.config().min_samples)} {
  m_own->initialize(exec.plan.precision ? exec.config().criterion_params : named_values{});
  m_params = m_own->get_params();
  m_params.set_float64("max-time", std::min(m_params.get_float64("max-time"), max_time));
  restart();
}

void criterion_rule::restart() {
  m_criterion->initialize(m_params);
  m_seen = 0;
}

bool criterion_rule::is_done(const std::vector<sampler>& samplers) {
  const std::vector<double>& times = samplers.front().samples.times;
  for (; m_seen < times.size(); ++m_seen) {
    m_criterion->add_measurement(times[m_seen]);
  }
  return m_seen >= m_min_samples && m_criterion->is_finished();
}

}  // namespace nvbench::internal
