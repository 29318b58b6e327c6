#include "nvbench_like/measure/comparison.hpp"

#include "nvbench_like/core/axis.hpp"
#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/measure/round_steps.hpp"

namespace nvbench {

comparison::comparison() = default;
comparison::comparison(const comparison&) = default;
comparison& comparison::operator=(const comparison&) = default;
comparison::~comparison() = default;

comparison& comparison::add(std::string name, sequence round, bool is_baseline) {
  internal::check_name("implementation's name", name);
  if (name.empty()) {
    throw internal::usage_error{"each implementation of a comparison needs a name"};
  }
  for (const sequence& earlier : m_rounds) {
    if (earlier.m_steps->name == name) {
      throw internal::usage_error{"the comparison has two implementations named '" + name + "'"};
    }
  }
  if (is_baseline && std::exchange(m_has_baseline, true)) {
    throw internal::usage_error{"a comparison has one baseline; make the others candidates"};
  }
  round.m_steps->name = std::move(name);
  m_rounds.insert(is_baseline ? m_rounds.begin() : m_rounds.end(), round);
  return *this;
}

}  // namespace nvbench
