#include "nvbench_like/plan/registration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/plan/value_lookup.hpp"

namespace nvbench::internal {
namespace {

void check_axes(const benchmark_spec& spec) {
  std::size_t type_combinations = 1;
  for (const auto& axis : spec.axes.get_axes()) {
    if (&spec.axes.get_axis(axis.get_name()) != &axis) {
      throw usage_error{fmt::format("two axes are named '{}'", axis.get_name())};
    }
    if (axis.get_size() == 0) {
      throw usage_error{fmt::format("axis '{}' has no values", axis.get_name())};
    }
    type_combinations *= axis.get_type() == axis_type::type ? axis.get_size() : 1;
  }
  if (!spec.instantiated.empty() && spec.instantiated.size() != type_combinations) {
    throw usage_error{fmt::format("the type filter covers {} combinations, but the axes have {}",
                                  spec.instantiated.size(), type_combinations)};
  }
}

void check_options(const std::vector<benchmark_option>& options) {
  for (auto option = options.begin(); option != options.end(); ++option) {
    const auto same_name = [&](const benchmark_option& other) {
      return other.name == option->name;
    };
    if (std::any_of(options.begin(), option, same_name)) {
      throw usage_error{fmt::format("the option --{} is declared twice", option->name)};
    }
  }
}

void tie_zip(axes_metadata& axes, const std::vector<std::string>& zip, std::vector<bool>& zipped) {
  if (zip.size() < 2) {
    throw usage_error{"it takes at least two axes"};
  }
  std::size_t leader = zipped.size();
  for (const auto& name : zip) {
    leader = std::min(leader, axis_position(axes, name));
  }
  const axis_base& first = axes.get_axes()[leader];
  for (const auto& name : zip) {
    const std::size_t position = axis_position(axes, name);
    if (zipped[position]) {
      throw usage_error{fmt::format("axis '{}' is zipped twice", name)};
    }
    if (const auto size = axes.get_axes()[position].get_size(); size != first.get_size()) {
      throw usage_error{fmt::format("the lengths differ: '{}' has {} values and '{}' has {}",
                                    first.get_name(), first.get_size(), name, size)};
    }
    zipped[position] = true;
    tie_axes(axes, leader, position);
  }
}

void turn_off(axes_metadata& axes, const axis_choice& choice) {
  for (const std::size_t index : find_choice(axes, choice)) {
    axes.get_axes()[axis_position(axes, choice.axis)].set_is_active(index, false);
  }
}

}  // namespace

benchmark_spec checked_registration(const benchmark_spec& registered) {
  if (!registered.mistakes.empty()) {
    throw usage_error{fmt::format("{}", fmt::join(registered.mistakes, "; "))};
  }
  check_name("name", registered.name);
  check_axes(registered);
  check_options(registered.options);

  benchmark_spec spec = registered;
  std::vector<bool> zipped(spec.axes.get_axes().size());
  for (const auto& zip : spec.zips) {
    in_context(fmt::format("the zip of '{}'", fmt::join(zip, "', '")),
               [&] { tie_zip(spec.axes, zip, zipped); });
  }
  for (const auto& choice : spec.off_by_default) {
    in_context("off by default", [&] { turn_off(spec.axes, choice); });
  }
  return spec;
}

std::optional<baseline_value> find_baseline(const benchmark_spec& registered) {
  if (!registered.baseline) {
    return std::nullopt;
  }
  const axis_choice& choice = *registered.baseline;
  const auto indices =
      in_context("the baseline", [&] { return find_choice(registered.axes, choice); });
  const std::size_t position = axis_position(registered.axes, choice.axis);
  return baseline_value{position, registered.axes.get_axes()[position].get_value(indices.front())};
}

}  // namespace nvbench::internal
