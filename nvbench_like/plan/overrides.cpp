#include "nvbench_like/plan/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/core/setting_fields.hpp"
#include "nvbench_like/plan/value_lookup.hpp"

namespace nvbench::internal {
namespace {

bool lists(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (!lists(names, name)) {
    names.push_back(name);
  }
}

void apply_settings(settings& values, const request_scope& scope) {
  for (const auto& [key, value] : scope.setting_values) {
    find_setting(key).set(values, value);
  }
  for (const auto& metric : scope.metrics) {
    add_once(values.metrics, metric);
  }
}

void apply_to_profile(settings& values, const request_scope& global, const request_scope& own) {
  const auto is_typed = [&](const std::string& key) {
    return global.setting_values.has_value(key) || own.setting_values.has_value(key);
  };
  if (!is_typed("run_once") || !is_typed("disable_blocking_kernel")) {
    return;
  }
  values.warms_up_profile = is_typed("cold_warmup_runs") && values.cold_warmup_runs > 0;
  const std::string target = "target-samples";
  const auto* count = std::get_if<int64_t>(find_value(values.criterion_params, target));
  const bool has_target = count != nullptr && (global.criterion_params.has_value(target) ||
                                               own.criterion_params.has_value(target));
  values.profiled_samples = std::max<int64_t>(
      {1, has_target ? *count : 1, is_typed("min_samples") ? values.min_samples : 1});
}

}  // namespace

void override_applier::apply(benchmark_spec& spec, const request_scope& own) {
  spec.settings.method = m_wanted.method;
  apply_settings(spec.settings, m_wanted.global);
  apply_settings(spec.settings, own);
  for (const auto& name : override_criterion(spec.settings, m_wanted.global, own, m_criteria)) {
    add_once(m_parameters_taken, name);
  }
  apply_to_profile(spec.settings, m_wanted.global, own);
  apply_options(spec.options, own);
  apply_axes(spec.axes, own);
}

void override_applier::apply_axes(axes_metadata& axes, const request_scope& own) {
  std::vector<const axis_request*> requests;
  for (const auto& axis : axes.get_axes()) {
    add_once(m_axes_seen, axis.get_name());
    requests.push_back(nullptr);
    for (const auto& request : m_wanted.global.axes) {
      if (request.name == axis.get_name()) {
        requests.back() = &request;
      }
    }
  }
  for (const auto& request : own.axes) {
    in_context("-a " + request.text,
               [&] { requests[axis_position(axes, request.name)] = &request; });
  }
  override_axes(axes, requests);
}

void override_applier::apply_options(std::vector<benchmark_option>& options,
                                     const request_scope& own) {
  named_values typed = m_wanted.global.options;
  typed.append(own.options);
  std::vector<std::string> declared;
  for (auto& option : options) {
    declared.push_back(option.name);
    add_once(m_options_seen, option.name);
    if (typed.has_value(option.name)) {
      option.value = typed.get_string(option.name);
    }
  }
  for (const auto& name : own.options.get_names()) {
    if (!lists(declared, name)) {
      throw usage_error{fmt::format("--{} is an option of another benchmark", name)};
    }
  }
}

void override_applier::check_all_used() const {
  const request_scope& global = m_wanted.global;
  for (const auto& request : global.axes) {
    if (!lists(m_axes_seen, request.name)) {
      throw usage_error{fmt::format("-a {}: no selected benchmark has an axis '{}'{}", request.text,
                                    request.name, suggest(request.name, m_axes_seen))};
    }
  }
  for (const auto& name : global.options.get_names()) {
    if (!lists(m_options_seen, name)) {
      throw usage_error{fmt::format("no selected benchmark has the option --{}", name)};
    }
  }
  for (const auto& name : global.criterion_params.get_names()) {
    if (!lists(m_parameters_taken, name)) {
      throw usage_error{fmt::format("no selected benchmark's stopping criterion has --{}{}", name,
                                    suggest_criterion(name, m_criteria))};
    }
  }
}

}  // namespace nvbench::internal
