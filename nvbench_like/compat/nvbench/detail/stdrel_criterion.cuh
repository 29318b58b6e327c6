#pragma once

#include "nvbench_like/stats/criterion_manager.hpp"

namespace nvbench::detail {

/// The rule of `--stopping-criterion stdrel`, as an object apart from the one that runs use.
class stdrel_criterion final : public stopping_criterion_base {
public:
  stdrel_criterion() : stdrel_criterion{internal::make_stdrel_criterion()} {}
  stdrel_criterion(stdrel_criterion&&) = default;

private:
  explicit stdrel_criterion(std::shared_ptr<stopping_criterion_base> rule)
      : stopping_criterion_base{rule->get_name(), rule->get_params()}, m_rule{std::move(rule)} {}

  void do_initialize() override { m_rule->initialize(m_params); }
  void do_add_measurement(float64_t seconds) override { m_rule->add_measurement(seconds); }
  bool do_is_finished() override { return m_rule->is_finished(); }

  std::shared_ptr<stopping_criterion_base> m_rule;  ///< Not shared, but quicker to compile.
};

}  // namespace nvbench::detail
