#pragma once

#include <optional>

#include "nvbench_like/measure/sampler.hpp"
#include "nvbench_like/stats/precision_criterion.hpp"

namespace nvbench::internal {

/// Stops when a criterion is content with the first sampler's times, but not before `min_samples`.
/// With several samplers, the precision criterion waits for each speed-up instead.
class criterion_rule final : public stop_rule {
public:
  /// Uses the criterion that the state names. A registered one is shared by the whole process.
  explicit criterion_rule(const exec_context& exec);
  /// Uses the precision criterion, with the state's parameters if it has any, for up to `max_time`.
  criterion_rule(const exec_context& exec, double max_time);

  void restart() override;
  bool is_done(const std::vector<sampler>& samplers) override;
  [[nodiscard]] sample_set::ending ending() const override {
    return m_own && m_own->has_met_noise() ? sample_set::ending::noise
                                           : sample_set::ending::criterion;
  }

private:
  std::optional<precision_criterion> m_own;
  stopping_criterion_base* m_criterion;
  criterion_params m_params;
  std::size_t m_min_samples;
  std::size_t m_seen = 0;
  bool m_waits_for_stalls = false;  ///< Past the default time limit, to see if a slow call recurs.
};

}  // namespace nvbench::internal
