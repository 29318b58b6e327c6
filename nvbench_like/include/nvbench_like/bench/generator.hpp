#pragma once

#include <cuda_runtime_api.h>

#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "nvbench_like/core/erased.hpp"
#include "nvbench_like/core/type_list.hpp"
#include "nvbench_like/core/type_strings.hpp"

#pragma GCC visibility push(default)
namespace nvbench {

struct state;

/// Takes the place of type axes, and keeps only the combinations for which `Keep<Ts...>::value`
/// holds. The benchmark is never instantiated for the others.
template <template <typename...> class Keep, typename TypeAxes>
struct filtered_type_axes {};

namespace internal {

/// How to run the states of one type combination. `source` is what was registered.
struct generator_ops {
  void (*run)(void* generator, state&);  ///< Null for a combination that was filtered out.
  void* (*create)(void* source);         ///< Null if `source` is itself the generator.
  void (*destroy)(void* generator);
};

struct type_label {
  std::string (*input_string)();
  std::string (*description)();
};

/// A benchmark's code, with its types erased. It is built and destroyed in the library, so that a
/// user's file compiles no code for these containers.
struct generator_family {
  generator_family(void* owned_source, void (*destroy_source)(void*),
                   std::initializer_list<std::initializer_list<type_label>> labels,
                   std::initializer_list<generator_ops> ops, cudaError_t (*take_error)(),
                   std::initializer_list<int> architectures = {});
  generator_family(const generator_family&);
  generator_family(generator_family&&) noexcept;
  ~generator_family();

  std::shared_ptr<void> source;
  std::vector<std::vector<type_label>> type_axes;
  std::vector<generator_ops> combinations;  ///< The last type axis varies fastest.
  /// An executable with the static runtime has a last error of its own, apart from a shared
  /// library's. This reads and clears that one.
  cudaError_t (*take_launch_error)();
};

/// `benchmark<Generator>`: each state runs on a fresh copy.
template <typename Generator>
struct copy_for_each_state {
  template <typename Types>
  static void run(void* source, state& current) {
    Generator copy = *static_cast<const Generator*>(source);
    copy(current, Types{});
  }
  template <typename Types>
  static constexpr generator_ops ops{&run<Types>, nullptr, nullptr};
};

/// Calls `function(arguments..., types)`, without the types if there are no type axes.
template <typename Types, typename Function, typename... Arguments>
auto call_with_types(Function& function, Arguments&... arguments)
    -> std::enable_if_t<!std::is_same_v<Types, type_list<>>,
                        decltype(function(arguments..., Types{}))> {
  return function(arguments..., Types{});
}

template <typename Types, typename Function, typename... Arguments>
auto call_with_types(Function& function, Arguments&... arguments)
    -> std::enable_if_t<std::is_same_v<Types, type_list<>>, decltype(function(arguments...))> {
  return function(arguments...);
}

template <typename Function, typename Types>
inline constexpr bool takes_state = std::is_invocable_v<Function&, state&, Types>;
template <typename Function>
inline constexpr bool takes_state<Function, type_list<>> = std::is_invocable_v<Function&, state&>;

/// `register_benchmark`: the function is the generator if it takes a state, or else its factory.
template <typename Function>
struct generator_or_factory {
  template <typename Types>
  static void run_itself(void* source, state& current) {
    internal::call_with_types<Types>(*static_cast<Function*>(source), current);
  }

  template <typename Types, typename Generator>
  static void* create(void* source) {
    return new Generator(internal::call_with_types<Types>(*static_cast<Function*>(source)));
  }

  template <typename Generator>
  static void run_created(void* generator, state& current) {
    (*static_cast<Generator*>(generator))(current);
  }

  template <typename Types>
  static constexpr generator_ops choose() {
    if constexpr (takes_state<Function, Types>) {
      return {&run_itself<Types>, nullptr, nullptr};
    } else {
      using made = decltype(internal::call_with_types<Types>(std::declval<Function&>()));
      static_assert(!std::is_reference_v<made>,
                    "a factory returns its generator by value; to share one, return std::ref(it)");
      return {&run_created<made>, &create<Types, made>, &delete_as<made>};
    }
  }
  template <typename Types>
  static constexpr generator_ops ops = choose<Types>();
};

/// NVBENCH_GENERATOR_TYPES: builds `Generator<Ts...>`.
template <template <typename...> class Generator>
struct default_factory {
  template <typename... Ts>
  Generator<Ts...> operator()(type_list<Ts...> /*types*/) const {
    return Generator<Ts...>();
  }
};

template <typename Policy, template <typename...> class Keep, typename... Ts>
constexpr generator_ops ops_if_kept(type_list<Ts...> /*types*/) {
  if constexpr (Keep<Ts...>::value) {
    return Policy::template ops<type_list<Ts...>>;
  } else {
    return {};
  }
}

template <typename T>
std::string input_string_of() {
  return std::string(type_strings<T>::input_string());
}

template <typename T>
std::string description_of() {
  return std::string(type_strings<T>::description());
}

template <typename... Ts>
std::initializer_list<type_label> labels_of(type_list<Ts...> /*axis*/) {
  static const std::initializer_list<type_label> labels{
      type_label{&input_string_of<Ts>, &description_of<Ts>}...};
  return labels;
}

template <typename TypeAxes>
struct type_axes_traits;

template <typename... Axes>
struct type_axes_traits<type_list<Axes...>> {
  using combinations = typename extensions<type_list<>, Axes...>::type;

  template <typename Source>
  static generator_family family_of(Source* source, std::initializer_list<generator_ops> ops) {
#ifdef __CUDA_ARCH_LIST__
    const std::initializer_list<int> architectures{__CUDA_ARCH_LIST__};
#else
    const std::initializer_list<int> architectures{};
#endif
    const auto take_error = [] { return cudaGetLastError(); };
    return {source, &delete_as<Source>, {internal::labels_of(Axes{})...},
            ops,    take_error,         architectures};
  }

  template <typename Policy, typename Source, typename... Combinations>
  static generator_family family(Source* source, type_list<Combinations...> /*all*/) {
    return family_of(source, {Policy::template ops<Combinations>...});
  }
};

template <template <typename...> class Keep, typename TypeAxes>
struct type_axes_traits<filtered_type_axes<Keep, TypeAxes>> : type_axes_traits<TypeAxes> {
  template <typename Policy, typename Source, typename... Combinations>
  static generator_family family(Source* source, type_list<Combinations...> /*all*/) {
    return type_axes_traits<TypeAxes>::family_of(
        source, {internal::ops_if_kept<Policy, Keep>(Combinations{})...});
  }
};

template <template <typename> class Policy, typename TypeAxes, typename Source>
generator_family make_family(Source source) {
  using traits = type_axes_traits<TypeAxes>;
  return traits::template family<Policy<Source>>(new Source(std::move(source)),
                                                 typename traits::combinations{});
}

}  // namespace internal
}  // namespace nvbench
#pragma GCC visibility pop
