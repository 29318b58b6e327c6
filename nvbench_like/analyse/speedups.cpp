#include "nvbench_like/analyse/speedups.hpp"

#include <cmath>

#include "nvbench_like/analyse/summaries.hpp"
#include "nvbench_like/analyse/tags.hpp"

namespace nvbench::internal {
namespace {

/// The two runs are independent, so their relative errors add in quadrature.
interval ratio_of(const interval& above, const interval& below) {
  const auto error = [](double edge, double middle) { return edge / middle - 1; };
  const double ratio = above.typical / below.typical;
  const double down = std::hypot(error(above.low, above.typical), error(below.high, below.typical));
  const double up = std::hypot(error(above.high, above.typical), error(below.low, below.typical));
  return {ratio, ratio / (1 + down), ratio * (1 + up)};
}

}  // namespace

speedups::speedups(const run_plan& plan, std::function<state_result(std::size_t)> result_of)
    : m_result_of{std::move(result_of)} {
  for (std::size_t position = 0; position < plan.jobs.size(); ++position) {
    if (plan.jobs[position].is_baseline) {
      m_baselines.emplace(key_of(plan.jobs[position]), position);
    }
  }
}

void speedups::add_to(const job& task, state_result& outcome) const {
  const auto found = m_baselines.find(key_of(task));
  if (found == m_baselines.end() || task.is_baseline || outcome.status != state_status::ok) {
    return;
  }
  const state_result baseline = m_result_of(found->second);
  if (baseline.status != state_status::ok || baseline.times.empty() || outcome.times.empty()) {
    return;
  }
  const timing& own = outcome.times.front();
  for (const timing& other : baseline.times) {
    if (other.metric == own.metric && own.typical->typical > 0 && other.typical->typical > 0) {
      add_interval(outcome.summaries, own_tag("speedup"), "Speed-up", "ratio",
                   "The baseline value's time over this one's",
                   ratio_of(*other.typical, *own.typical));
    }
  }
}

}  // namespace nvbench::internal
