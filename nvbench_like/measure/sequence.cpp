#include "nvbench_like/measure/sequence.hpp"

#include <fmt/format.h>

#include "nvbench_like/core/axis.hpp"
#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/measure/script.hpp"

namespace nvbench {

using internal::usage_error;

sequence::sequence() : m_script{std::make_shared<internal::script>()} {}

sequence::sequence(const sequence& other)
    : m_script{std::make_shared<internal::script>(*other.m_script)} {}

sequence& sequence::operator=(sequence other) {
  m_script.swap(other.m_script);
  return *this;
}

sequence::~sequence() = default;

sequence& sequence::with_counts(std::size_t elements, std::size_t bytes) {
  if (m_script->steps.empty() || m_script->steps.back().name.empty()) {
    throw usage_error{"with_counts must follow a named measure step"};
  }
  m_script->steps.back().size = {elements, bytes};
  return *this;
}

sequence& sequence::add_check(std::function<bool()> check) {
  m_script->checks.push_back(std::move(check));
  return *this;
}

sequence& sequence::append(internal::launcher_ref launcher, std::shared_ptr<void> owner,
                           bool is_timed, std::string name) {
  internal::step step{launcher, is_timed, std::move(name), std::nullopt, std::move(owner)};
  internal::check_name("phase name", step.name);
  if (!step.is_timed && step.launcher.times_itself) {
    throw usage_error{"a prepare step takes only a launch&, and no timer"};
  }
  for (const auto& earlier : m_script->steps) {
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
  m_script->steps.push_back(std::move(step));
  return *this;
}

}  // namespace nvbench
