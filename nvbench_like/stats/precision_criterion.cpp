#include "nvbench_like/stats/precision_criterion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/stats/estimate.hpp"

namespace nvbench::internal {
namespace {

constexpr std::size_t first_look_samples = 40;

}  // namespace

precision_criterion::precision_criterion(std::function<double()> clock)
    : stopping_criterion_base{"precision",
                              {{"precision", default_precision}, {"max-time", default_max_time}}},
      m_clock{std::move(clock)} {}

void precision_criterion::do_initialize() {
  m_precision = m_params.get_float64("precision");
  m_max_time = m_params.get_float64("max-time");
  if (!(m_precision > 0)) {
    throw usage_error{fmt::format("'precision' must be above 0, not {}", m_precision)};
  }
  if (!(m_max_time >= 0)) {
    throw usage_error{fmt::format("'max-time' must be 0 or more, not {}", m_max_time)};
  }
  m_samples.clear();
  m_next_look = first_look_samples;
  m_converged = false;
  m_widths.clear();
  m_has_met_noise = false;
  m_start = m_clock();
}

void precision_criterion::do_add_measurement(float64_t measurement) {
  m_samples.push_back(measurement);
}

bool precision_criterion::has_stopped_narrowing(double width) {
  constexpr double least_gain = 0.9;  // Independent samples would give 0.71.
  const bool was_as_narrow = std::any_of(m_widths.begin(), m_widths.end(), [&](const auto& look) {
    return 2 * look.first <= m_samples.size() && least_gain * look.second <= width;
  });
  m_widths.emplace_back(m_samples.size(), width);
  return was_as_narrow;
}

bool precision_criterion::do_is_finished() {
  const double elapsed = m_clock() - m_start;
  if (elapsed >= m_max_time) {
    return true;
  }
  if (m_samples.size() >= m_next_look && elapsed >= first_look_seconds) {
    const estimate reached =
        subject ? subject(m_precision) : estimate_typical(m_samples, m_precision);
    m_converged = reached.converged;
    m_has_met_noise = settles_for_noise && !m_converged &&
                      has_stopped_narrowing(reached.time.high - reached.time.low);
    // A narrow interval often lacks only a few samples to count as independent enough.
    m_next_look = m_samples.size() * (reached.is_narrow ? 11 : 13) / 10;
  }
  return m_converged || m_has_met_noise;
}

}  // namespace nvbench::internal
