#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "nvbench_like/core/settings.hpp"
#include "nvbench_like/stats/stopping_criterion.hpp"

#pragma GCC visibility push(default)
namespace nvbench {
namespace internal {

/// Each criterion with its defaults: the built-in ones, then users' in the order of registration.
/// Throws usage_error if an NVBENCH_REGISTER_CRITERION failed.
std::vector<criterion_spec> known_criteria();

/// The name and the full parameters of the criterion that `values` selects.
std::string criterion_name(const settings& values);
criterion_params criterion_parameters(const settings& values);

std::shared_ptr<stopping_criterion_base> make_stdrel_criterion();

/// Adds what `make` returns. This runs before `main`, so it keeps an error for `known_criteria`.
bool register_criterion(std::unique_ptr<stopping_criterion_base> (*make)());

/// `Base` is a parameter so that only a file that registers a criterion compiles its `unique_ptr`.
template <typename Criterion, typename Base = stopping_criterion_base>
std::unique_ptr<Base> make_criterion() {
  return std::make_unique<Criterion>();
}

}  // namespace internal

/// Owns the process's stopping criteria.
class criterion_manager {
public:
  static criterion_manager& get();

  /// Throws std::runtime_error if the name is taken.
  stopping_criterion_base& add(std::unique_ptr<stopping_criterion_base> criterion);
  /// Throws std::runtime_error if there is none of that name.
  [[nodiscard]] stopping_criterion_base& get_criterion(std::string_view name) const;

private:
  criterion_manager();

  friend std::vector<internal::criterion_spec> internal::known_criteria();

  std::vector<std::unique_ptr<stopping_criterion_base>> m_criteria;
  std::vector<internal::criterion_spec> m_specs;
};

}  // namespace nvbench
#pragma GCC visibility pop

/// Makes a default-constructible criterion available by its name. Use it at namespace scope.
#define NVBENCH_REGISTER_CRITERION(...) NVBENCH_INTERNAL_CRITERION_AT(__COUNTER__, __VA_ARGS__)

#define NVBENCH_INTERNAL_CRITERION_AT(Id, ...) NVBENCH_INTERNAL_CRITERION(Id, __VA_ARGS__)
#define NVBENCH_INTERNAL_CRITERION(Id, ...)                   \
  [[maybe_unused]] static const bool nvbench_criterion_##Id = \
      ::nvbench::internal::register_criterion(::nvbench::internal::make_criterion<__VA_ARGS__>)
