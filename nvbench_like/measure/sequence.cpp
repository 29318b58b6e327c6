#include "nvbench_like/measure/sequence.hpp"

#include <fmt/format.h>

#include "nvbench_like/core/axis.hpp"
#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/measure/round_steps.hpp"

namespace nvbench {

using internal::usage_error;

sequence::sequence() : m_steps{std::make_shared<internal::round_steps>()} {}

sequence::sequence(const sequence& other)
    : m_steps{std::make_shared<internal::round_steps>(*other.m_steps)} {}

sequence& sequence::operator=(sequence other) {
  m_steps.swap(other.m_steps);
  return *this;
}

sequence::~sequence() = default;

sequence& sequence::with_counts(std::size_t elements, std::size_t bytes) {
  if (m_steps->steps.empty() || m_steps->steps.back().name.empty()) {
    throw usage_error{"with_counts must follow a named measure step"};
  }
  m_steps->steps.back().size = {elements, bytes};
  return *this;
}

sequence& sequence::add_check(std::function<bool()> check) {
  m_steps->checks.push_back(std::move(check));
  return *this;
}

sequence& sequence::append(internal::launcher_ref launcher, std::shared_ptr<void> owner,
                           bool is_timed, std::string name) {
  internal::step step{launcher, is_timed, std::move(name), std::nullopt, std::move(owner)};
  internal::check_name("phase name", step.name);
  if (!step.is_timed && step.launcher.times_itself) {
    throw usage_error{"a prepare step takes only a launch&, and no timer"};
  }
  for (const auto& earlier : m_steps->steps) {
    if (!step.is_timed || !earlier.is_timed) {
      continue;
    }
    if (step.name.empty() || earlier.name.empty()) {
      throw usage_error{"a sequence with several measure steps needs a name for each"};
    }
    if (step.name == earlier.name) {
      throw usage_error{fmt::format("the sequence has two phases named '{}'", step.name)};
    }
  }
  m_steps->steps.push_back(std::move(step));
  return *this;
}

}  // namespace nvbench
