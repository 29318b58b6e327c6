#include "nvbench_like/measure/stop_rules.hpp"

#include <algorithm>

#include "nvbench_like/analyse/paid_time.hpp"
#include "nvbench_like/stats/criterion_manager.hpp"

namespace nvbench::internal {

namespace {

estimate least_sure_ratio(const std::vector<sampler>& samplers, double precision) {
  estimate ratio{{}, true, true};
  for (std::size_t i = 1; i < samplers.size() && ratio.converged; ++i) {
    ratio = estimate_ratio(samplers.front().samples.times, samplers[i].samples.times, precision);
  }
  for (const sampler& each : samplers) {
    ratio.converged = ratio.converged && !needs_longer_look(each.samples.times);
  }
  return ratio;
}

bool may_stall(const sampler& each) {
  return was_held(each.samples) && needs_longer_look(each.samples.times);
}

}  // namespace

criterion_rule::criterion_rule(const exec_context& exec)
    : m_criterion{&criterion_manager::get().get_criterion(exec.protocol.used.criterion)},
      m_params{exec.config().criterion_params},
      m_min_samples{static_cast<std::size_t>(exec.config().min_samples)} {
  if (exec.protocol.precision) {
    m_criterion = &m_own.emplace();
    m_own->settles_for_noise = exec.protocol.settles_for_noise && exec.workloads.size() == 1;
    m_waits_for_stalls = m_params.get_size() == 0;
  }
  restart();
}

criterion_rule::criterion_rule(const exec_context& exec, double max_time)
    : m_criterion{&m_own.emplace()},
      m_min_samples{static_cast<std::size_t>(exec.config().min_samples)} {
  m_own->initialize(exec.protocol.precision ? exec.config().criterion_params : named_values{});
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
  if (m_own) {
    m_own->subject = nullptr;
  }
  if (m_own && samplers.size() > 1) {
    m_own->subject = [&](double precision) { return least_sure_ratio(samplers, precision); };
  }
  return m_seen >= m_min_samples && m_criterion->is_finished() &&
         !(m_waits_for_stalls && std::any_of(samplers.begin(), samplers.end(), may_stall));
}

}  // namespace nvbench::internal
