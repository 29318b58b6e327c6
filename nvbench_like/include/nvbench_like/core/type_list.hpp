#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>

namespace nvbench {

/// The values of a type axis, or one combination of them.
template <typename... Ts>
struct type_list {};

template <typename T>
struct wrapped_type {
  using type = T;
};

/// An enumerator, integer or bool as a type, so that it can be a value of a type axis.
template <auto Value, typename T = decltype(Value)>
struct enum_type : std::integral_constant<T, Value> {};

template <auto... Values>
using enum_type_list = type_list<enum_type<Values>...>;

namespace internal {

/// Joins lists with a fold, which needs no recursion however many there are.
template <typename... Ts>
struct joined {
  using type = type_list<Ts...>;
  template <typename... Us>
  joined<Ts..., Us...> operator+(type_list<Us...>) const;
};

template <typename... Lists>
using join = typename decltype((joined<>{} + ... + Lists{}))::type;

template <typename List>
struct list_traits;

template <typename... Ts>
struct list_traits<type_list<Ts...>> {
  using size = std::integral_constant<std::size_t, sizeof...(Ts)>;
  template <std::size_t Index>
  using element = std::tuple_element_t<Index, std::tuple<Ts...>>;
  template <typename T>
  using prepend_each = type_list<join<type_list<T>, Ts>...>;
};

/// Every way to extend `Chosen` by one type of each list. The last list varies fastest.
template <typename Chosen, typename... Lists>
struct extensions {
  using type = type_list<Chosen>;
};

template <typename... Chosen, typename... Next, typename... Rest>
struct extensions<type_list<Chosen...>, type_list<Next...>, Rest...> {
  using type = join<typename extensions<type_list<Chosen..., Next>, Rest...>::type...>;
};

template <typename Lists>
struct product;

template <typename... Lists>
struct product<type_list<Lists...>> : extensions<type_list<>, Lists...> {};

template <typename Function, typename... Ts>
void call_for_each(type_list<Ts...>, [[maybe_unused]] Function& function) {
  (function(wrapped_type<Ts>{}), ...);
}

}  // namespace internal

namespace tl {

template <typename List>
using size = typename internal::list_traits<List>::size;

template <std::size_t Index, typename List>
using get = typename internal::list_traits<List>::template element<Index>;

template <typename First, typename Second>
using concat = internal::join<First, Second>;

template <typename T, typename Lists>
using prepend_each = typename internal::list_traits<Lists>::template prepend_each<T>;

template <typename Lists>
using cartesian_product = typename internal::product<Lists>::type;

/// Calls `function(wrapped_type<T>{})` for each T of the list.
template <typename List, typename Function>
void foreach (Function&& function) {
  internal::call_for_each(List{}, function);
}

}  // namespace tl
}  // namespace nvbench
