#include "nvbench_like/analyse/speedups.hpp"

#include <algorithm>
#include <cmath>

#include "nvbench_like/analyse/paid_time.hpp"
#include "nvbench_like/analyse/summaries.hpp"
#include "nvbench_like/analyse/tags.hpp"
#include "nvbench_like/analyse/time_writer.hpp"
#include "nvbench_like/stats/estimate.hpp"

namespace nvbench::internal {
namespace {

/// An idle GPU's times move by this share between states, and neither's samples show it.
constexpr double least_error_apart = 0.009;

/// The share by which a state's time was moving, beyond its noise, in each second of sampling.
double drift_rate(const state_result& outcome) {
  const auto middle =
      outcome.samples.begin() + static_cast<std::ptrdiff_t>(outcome.samples.size() / 2);
  const double seconds = outcome.times.front().walltime / 2;
  if (middle == outcome.samples.begin() || seconds <= 0) {
    return 0;
  }
  const interval early = typical_of({outcome.samples.begin(), middle});
  const interval late = typical_of({middle, outcome.samples.end()});
  if (early.typical <= 0) {
    return 0;  // Most of its calls launch nothing.
  }
  const double noise = std::hypot(early.high - early.low, late.high - late.low) / 4;
  return std::max(std::abs(late.typical - early.typical) - noise, 0.0) / early.typical / seconds;
}

/// By what share the machine may have changed between two states that are `distance` jobs apart.
double drift_between(const state_result& one, const state_result& other, double distance) {
  constexpr double longest_reach = 8;  // In measurements. A trend predicts no further.
  const double measurement = one.times.front().walltime;
  double state = 0;
  for (const timing& time : one.times) {
    state += time.key.phase.empty() && time.key.kind != time_kind::busy ? time.walltime : 0;
  }
  return std::max(drift_rate(one), drift_rate(other)) *
         std::min(distance * state, longest_reach * measurement);
}

}  // namespace

speedups::speedups(const run_plan& plan, std::function<state_result(std::size_t)> result_of)
    : m_plan{plan}, m_result_of{std::move(result_of)} {
  for (std::size_t position = 0; position < plan.jobs.size(); ++position) {
    if (plan.jobs[position].is_baseline) {
      m_baselines.emplace(key_of(plan.jobs[position]), position);
    }
  }
}

void speedups::add_to(std::size_t position, state_result& outcome) const {
  const job& task = m_plan.jobs[position];
  const auto found = m_baselines.find(key_of(task));
  if (found == m_baselines.end() || task.is_baseline || outcome.status != state_status::ok) {
    return;
  }
  const state_result baseline = m_result_of(found->second);
  if (baseline.status != state_status::ok || baseline.times.empty() || outcome.times.empty()) {
    return;
  }
  const timing& own = outcome.times.front();
  const double distance =
      std::abs(static_cast<double>(position) - static_cast<double>(found->second));
  for (const timing& other : baseline.times) {
    if (other.metric != own.metric || own.is_void() || other.is_void() ||
        own.typical->typical <= 0 || other.typical->typical <= 0 ||
        leaves_out_a_phase(outcome, own.key, baseline, other.key)) {
      continue;
    }
    const auto paid = paid_with_stalls({baseline, other}, {outcome, own});
    const auto [above, below] = paid.value_or(paid_times{*other.typical, *own.typical});
    const interval ratio =
        ratio_of(above, below, least_error_apart, drift_between(outcome, baseline, distance));
    if (paid) {
      outcome.warn("stalls_counted", own.metric, paid->explanation());
    }
    add_interval(outcome.summaries, own_tag("speedup"), "Speed-up", "ratio",
                 "The baseline value's time over this one's", ratio);
    if (ratio.low <= 1 && 1 <= ratio.high && own.count > 1) {
      outcome.warn("hint", "",
                   "States that are measured apart cannot show so small a difference. An "
                   "nvbench::comparison measures both in turn, and can.");
    }
  }
}

}  // namespace nvbench::internal
