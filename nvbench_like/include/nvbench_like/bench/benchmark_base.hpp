#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "nvbench_like/bench/configurable.hpp"
#include "nvbench_like/bench/generator.hpp"
#include "nvbench_like/core/axis.hpp"
#include "nvbench_like/gpu/device_info.hpp"

namespace nvbench::internal {
struct access;
struct benchmark_spec;
struct finished_states;
}  // namespace nvbench::internal

#pragma GCC visibility push(default)
namespace nvbench {

/// A registered benchmark: its axes, its settings and the code that runs its states. Setters
/// chain. They mostly run before `main`, so a mistake in one is reported when the run starts.
struct benchmark_base : internal::mixin::configurable<benchmark_base> {
  explicit benchmark_base(internal::generator_family generators);
  virtual ~benchmark_base();
  benchmark_base& operator=(const benchmark_base&) = delete;

  benchmark_base& set_name(std::string name);
  [[nodiscard]] const std::string& get_name() const;

  /// Times the host, once and not for each device. It needs no GPU or driver.
  benchmark_base& set_is_cpu_only(bool is_cpu_only);
  [[nodiscard]] bool get_is_cpu_only() const;

  /// There is a state for each combination of axis values. The first of these axes varies fastest.
  benchmark_base& add_int64_axis(std::string name, std::vector<int64_t> values,
                                 int64_axis_flags flags = int64_axis_flags::none);
  /// The state sees 2 to the power of each exponent.
  benchmark_base& add_int64_power_of_two_axis(std::string name, std::vector<int64_t> exponents);
  benchmark_base& add_float64_axis(std::string name, std::vector<float64_t> values);
  benchmark_base& add_string_axis(std::string name, std::vector<std::string> values);
  /// One name for each type axis. The defaults are T, U, V and W, or T0, T1... for more than four.
  benchmark_base& set_type_axes_names(std::vector<std::string> names);

  /// Makes axes of equal length advance together, instead of giving every combination.
  benchmark_base& zip_axes(std::vector<std::string> names);
  /// Removes the combinations for which `keep(axis_values)` is false, from the run and from --list.
  benchmark_base& add_constraint(std::function<bool(const named_values&)> keep);
  /// These values, written as after -a, make no state unless -a asks for them.
  benchmark_base& set_off_by_default(const std::string& axis,
                                     const std::vector<std::string>& values);
  /// Gives the other values of that axis a speed-up over this one, written as after -a.
  benchmark_base& set_baseline(std::string axis, std::string value);

  /// Declares the flag `--name ARGUMENT`, which states read with `get_option(name)`.
  benchmark_base& add_option(std::string_view name, std::string argument, std::string help,
                             std::string default_value = {});

  /// By default a benchmark runs on every visible device.
  benchmark_base& set_devices(std::vector<int> ids);
  benchmark_base& set_devices(const std::vector<device_info>& devices);
  benchmark_base& set_devices(std::initializer_list<int> ids);
  benchmark_base& add_device(int id);
  benchmark_base& add_device(const device_info& device);
  benchmark_base& clear_devices();
  [[nodiscard]] std::vector<device_info> get_devices() const;

  [[nodiscard]] const axes_metadata& get_axes() const;
  [[nodiscard]] axes_metadata& get_axes();
  /// Empty before the run, and then all its states, with their summaries. Changes to those reach
  /// the reports. Ask while the parser lives.
  [[nodiscard]] const std::vector<state>& get_states() const;
  [[nodiscard]] std::vector<state>& get_states();
  /// The copy shares the generator or factory that was registered.
  [[nodiscard]] std::unique_ptr<benchmark_base> clone() const;

protected:
  benchmark_base(const benchmark_base&);

private:
  friend internal::access;
  friend configurable;

  internal::settings& own_settings();
  void change_setting(std::string_view key, const named_values::value_type& value);
  template <typename Change>
  benchmark_base& attempt(Change change);

  /// Behind a pointer, so that no user's file has to compile its many containers. It is never
  /// shared: a `unique_ptr` takes three times as long to compile.
  std::shared_ptr<internal::benchmark_spec> m_spec;
  internal::generator_family m_generators;
  std::shared_ptr<internal::finished_states> m_states;  ///< May be null before the run.
};

}  // namespace nvbench
#pragma GCC visibility pop
