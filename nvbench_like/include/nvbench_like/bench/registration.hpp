#pragma once

#include <string>
#include <utility>

#include "nvbench_like/bench/benchmark_base.hpp"
#include "nvbench_like/bench/generator.hpp"
#include "nvbench_like/bench/state.hpp"

#pragma GCC visibility push(default)
namespace nvbench {

/// Runs each state on a fresh copy of a generator, as `generator(state&, type_list<Ts...>)`. Pass
/// one to `benchmark_manager::add`. To keep something between states, use `register_benchmark`.
template <typename Generator, typename TypeAxes = type_list<>>
struct benchmark : benchmark_base {
  explicit benchmark(Generator generator = {})
      : benchmark_base{
            internal::make_family<internal::copy_for_each_state, TypeAxes>(std::move(generator))} {}
};

namespace internal {

benchmark_base& add_benchmark(std::string name, generator_family generators);

/// NVBENCH_BENCH and NVBENCH_BENCH_TYPES wrap their function in a lambda. A class would need an
/// unnamed namespace, and nvcc fails on one that is nested in a user's own.
template <typename TypeAxes, typename Wrapper>
benchmark_base& add_function(const char* name, Wrapper wrapper) {
  return add_benchmark(name, make_family<copy_for_each_state, TypeAxes>(wrapper));
}

struct registrar {
  template <typename Function>
  benchmark_base& operator()(std::string name, Function function) const {
    return (*this)(std::move(name), type_list<>{}, std::move(function));
  }

  template <typename TypeAxes, typename Function>
  benchmark_base& operator()(std::string name, TypeAxes /*axes*/, Function function) const {
    return add_benchmark(std::move(name),
                         make_family<generator_or_factory, TypeAxes>(std::move(function)));
  }
};

}  // namespace internal

/// `register_benchmark(name, function)` registers a benchmark at any time before the command line
/// is parsed. If `function` takes a `state&` it runs every state itself. If it takes nothing it is
/// a factory: it returns a generator object, which is built when needed, once for each device,
/// kept from state to state, never copied or moved, and built anew after a failure.
///
/// `register_benchmark(name, type_axes{}, function)` adds type axes. `function` then takes a
/// `type_list<Ts...>` as its last argument, and a factory is called for each combination.
inline constexpr internal::registrar register_benchmark{};

}  // namespace nvbench
#pragma GCC visibility pop

#define NVBENCH_TYPE_AXES(...) ::nvbench::type_list<__VA_ARGS__>

/// Registers `void function(nvbench::state&)`. Setters may follow; end with a semicolon.
#define NVBENCH_BENCH(...)                                                            \
  NVBENCH_INTERNAL_REGISTER(__COUNTER__) =                                            \
      ::nvbench::internal::add_function<::nvbench::type_list<>>(                      \
          #__VA_ARGS__, [](::nvbench::state& nvbench_state, ::nvbench::type_list<>) { \
            (__VA_ARGS__)(nvbench_state);                                             \
          })

/// Registers `void function(nvbench::state&, nvbench::type_list<Ts...>)` for each combination of
/// `NVBENCH_TYPE_AXES(...)`.
#define NVBENCH_BENCH_TYPES(function, ...)                                                 \
  NVBENCH_INTERNAL_REGISTER(__COUNTER__) = ::nvbench::internal::add_function<__VA_ARGS__>( \
      #function, [](::nvbench::state& nvbench_state, auto nvbench_types) -> void {         \
        function(nvbench_state, nvbench_types);                                            \
      })

/// Registers a class with `operator()(nvbench::state&)`. One object runs all states of a device.
#define NVBENCH_GENERATOR(...)             \
  NVBENCH_INTERNAL_REGISTER(__COUNTER__) = \
      ::nvbench::register_benchmark(#__VA_ARGS__, [] { return __VA_ARGS__(); })

/// The same for a class template, which takes one type from each of `NVBENCH_TYPE_AXES(...)`.
#define NVBENCH_GENERATOR_TYPES(generator, ...)                           \
  NVBENCH_INTERNAL_REGISTER(__COUNTER__) = ::nvbench::register_benchmark( \
      #generator, __VA_ARGS__{}, ::nvbench::internal::default_factory<generator>{})

/// These two define the class `name`, which wraps a function for `nvbench::benchmark`.
#define NVBENCH_DEFINE_CALLABLE(function, name)                                      \
  struct name {                                                                      \
    void operator()(::nvbench::state& nvbench_state, ::nvbench::type_list<>) const { \
      function(nvbench_state);                                                       \
    }                                                                                \
  }
#define NVBENCH_DEFINE_CALLABLE_TEMPLATE(function, name)                                 \
  struct name {                                                                          \
    template <typename NvbenchTypes>                                                     \
    void operator()(::nvbench::state& nvbench_state, NvbenchTypes nvbench_types) const { \
      function(nvbench_state, nvbench_types);                                            \
    }                                                                                    \
  }

#define NVBENCH_INTERNAL_NAME(prefix, number) prefix##number
#define NVBENCH_INTERNAL_REGISTER(number) \
  [[maybe_unused]] static ::nvbench::benchmark_base& NVBENCH_INTERNAL_NAME(nvbench_entry_, number)
