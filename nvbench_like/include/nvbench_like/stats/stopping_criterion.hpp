#pragma once

#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>

#include "nvbench_like/core/named_values.hpp"

#pragma GCC visibility push(default)
namespace nvbench {
namespace internal {

/// A name with an integer, a float or a string, whichever type of literal gave it.
struct criterion_param {
  template <typename T>
  criterion_param(std::string name, const T& given) {
    if constexpr (std::is_integral_v<T>) {
      entry.set_int64(std::move(name), static_cast<int64_t>(given));
    } else if constexpr (std::is_floating_point_v<T>) {
      entry.set_float64(std::move(name), static_cast<float64_t>(given));
    } else {
      entry.set_value(std::move(name), given);
    }
  }

  named_values entry;
};

}  // namespace internal

/// The parameters of a stopping criterion, written `{{"max-noise", 0.01}, {"rounds", 5}}`.
struct criterion_params : named_values {
  criterion_params() = default;
  criterion_params(std::initializer_list<internal::criterion_param> params);
  criterion_params(named_values values);  // NOLINT(google-explicit-constructor)
};

/// Decides when a measurement has enough samples. Derive from it, override the three `do_` members
/// and add NVBENCH_REGISTER_CRITERION(Type). Each parameter then becomes a flag, `--name value`.
///
/// One object serves every measurement in turn, so `do_initialize` must forget the last one.
class stopping_criterion_base {
public:
  /// `params` gives each parameter's name, type and default.
  stopping_criterion_base(std::string name, criterion_params params);
  virtual ~stopping_criterion_base();

  [[nodiscard]] const std::string& get_name() const { return m_name; }
  [[nodiscard]] const criterion_params& get_params() const { return m_params; }

  /// Starts a measurement, with `params` in place of their defaults. An integer serves for a float.
  /// Throws std::runtime_error for an unknown parameter or one of another type.
  void initialize(const criterion_params& params);
  /// Takes one sample, in seconds.
  void add_measurement(float64_t measurement) { do_add_measurement(measurement); }
  bool is_finished() { return do_is_finished(); }

protected:
  virtual void do_initialize() = 0;
  virtual void do_add_measurement(float64_t measurement) = 0;
  virtual bool do_is_finished() = 0;

  std::string m_name;
  criterion_params m_params;

private:
  /// Taken at the first `initialize`, because a derived constructor may add to `m_params`.
  criterion_params m_defaults;
  bool m_has_defaults = false;
};

}  // namespace nvbench
#pragma GCC visibility pop
