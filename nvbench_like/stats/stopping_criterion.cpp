#include "nvbench_like/stats/stopping_criterion.hpp"

#include <fmt/format.h>

#include "nvbench_like/core/errors.hpp"

namespace nvbench {

criterion_params::criterion_params(std::initializer_list<internal::criterion_param> params) {
  for (const auto& param : params) {
    append(param.entry);
  }
}

criterion_params::criterion_params(named_values values) : named_values(std::move(values)) {}

stopping_criterion_base::stopping_criterion_base(std::string name, criterion_params params)
    : m_name{std::move(name)}, m_params(std::move(params)) {}

stopping_criterion_base::~stopping_criterion_base() = default;

void stopping_criterion_base::initialize(const criterion_params& params) {
  if (!std::exchange(m_has_defaults, true)) {
    m_defaults = m_params;
  }
  criterion_params chosen = m_defaults;
  for (const auto& [name, value] : params) {
    const auto* fallback = internal::find_value(m_defaults, name);
    if (fallback == nullptr) {
      throw internal::usage_error{fmt::format("the stopping criterion '{}' has no parameter '{}'{}",
                                              m_name, name,
                                              internal::suggest(name, chosen.get_names()))};
    }
    if (value.index() == fallback->index()) {
      chosen.set_value(name, value);
    } else if (std::holds_alternative<int64_t>(value) &&
               std::holds_alternative<float64_t>(*fallback)) {
      chosen.set_float64(name, static_cast<float64_t>(std::get<int64_t>(value)));
    } else {
      throw internal::usage_error{
          fmt::format("the parameter '{}' of the stopping criterion '{}' is of type {}, not {}",
                      name, m_name, internal::type_name(*fallback), internal::type_name(value))};
    }
  }
  m_params = std::move(chosen);
  do_initialize();
}

}  // namespace nvbench
