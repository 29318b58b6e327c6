#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "nvbench_like/bench/benchmark_base.hpp"

#pragma GCC visibility push(default)
namespace nvbench {

/// The benchmarks of this program, in the order of their registration.
struct benchmark_manager {
  using benchmark_vector = std::vector<std::unique_ptr<benchmark_base>>;

  static benchmark_manager& get();

  benchmark_base& add(std::unique_ptr<benchmark_base> benchmark);
  /// Starts CUDA and finds the devices now. Otherwise that happens when a GPU is first needed.
  void initialize();

  [[nodiscard]] const benchmark_vector& get_benchmarks() const { return m_benchmarks; }
  [[nodiscard]] benchmark_vector clone_benchmarks() const;
  /// The first of that name. Both throw std::runtime_error if there is none.
  [[nodiscard]] const benchmark_base& get_benchmark(std::string_view name) const;
  [[nodiscard]] const benchmark_base& get_benchmark(std::size_t index) const;

private:
  friend internal::access;

  benchmark_manager() = default;

  benchmark_vector m_benchmarks;
};

}  // namespace nvbench
#pragma GCC visibility pop
