#include "nvbench_like/stats/criterion_manager.hpp"

#include <fmt/format.h>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/stats/nvbench_criteria.hpp"
#include "nvbench_like/stats/precision_criterion.hpp"

namespace nvbench {
namespace {

std::string& criterion_mistake() {
  static std::string message;
  return message;
}

}  // namespace

std::shared_ptr<stopping_criterion_base> internal::make_stdrel_criterion() {
  return std::make_shared<stdrel_criterion>();
}

criterion_manager::criterion_manager() {
  add(std::make_unique<internal::precision_criterion>());
  add(std::make_unique<internal::stdrel_criterion>());
  add(std::make_unique<internal::entropy_criterion>());
  add(std::make_unique<internal::sample_count_criterion>());
}

criterion_manager& criterion_manager::get() {
  static criterion_manager manager;
  return manager;
}

stopping_criterion_base& criterion_manager::add(
    std::unique_ptr<stopping_criterion_base> criterion) {
  if (!criterion) {
    throw internal::usage_error{"a null pointer was added as a stopping criterion"};
  }
  for (const auto& spec : m_specs) {
    if (spec.name == criterion->get_name()) {
      throw internal::usage_error{
          fmt::format("two stopping criteria are named '{}'; rename one of them", spec.name)};
    }
  }
  m_specs.push_back({criterion->get_name(), criterion->get_params()});
  return *m_criteria.emplace_back(std::move(criterion));
}

stopping_criterion_base& criterion_manager::get_criterion(std::string_view name) const {
  std::vector<std::string> names;
  for (const auto& criterion : m_criteria) {
    if (criterion->get_name() == name) {
      return *criterion;
    }
    names.push_back(criterion->get_name());
  }
  throw internal::usage_error{
      fmt::format("there is no stopping criterion '{}'{}", name, internal::suggest(name, names))};
}

namespace internal {

std::vector<criterion_spec> known_criteria() {
  if (!criterion_mistake().empty()) {
    throw usage_error{"NVBENCH_REGISTER_CRITERION failed: " + criterion_mistake()};
  }
  return criterion_manager::get().m_specs;
}

std::string criterion_name(const settings& values) {
  return values.stopping_criterion.empty() ? choose_criterion(values, known_criteria()).name
                                           : values.stopping_criterion;
}

criterion_params criterion_parameters(const settings& values) {
  criterion_params parameters = choose_criterion(values, known_criteria()).defaults;
  parameters.append(values.criterion_params);
  return parameters;
}

bool register_criterion(std::unique_ptr<stopping_criterion_base> (*make)()) {
  try {
    criterion_manager::get().add(make());
    return true;
  } catch (...) {
    criterion_mistake() = describe_current_exception();
    return false;
  }
}

}  // namespace internal
}  // namespace nvbench
