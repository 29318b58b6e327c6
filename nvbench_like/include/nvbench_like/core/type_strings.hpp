#pragma once

#include <string>
#include <type_traits>
#include <typeinfo>

#include "nvbench_like/core/type_list.hpp"
#include "nvbench_like/core/types.hpp"

#pragma GCC visibility push(default)
namespace nvbench {
namespace internal {

/// The source form of a mangled type or symbol; any other text comes back as it is.
std::string demangled(const char* name);

/// The source form of T, given the mangled name of `wrapped_type<T>`.
std::string unwrapped(const char* name);

template <typename T, T Value, typename Constant>
struct constant_strings {
  static std::string input_string() {
    if constexpr (std::is_enum_v<T>) {
      return std::to_string(static_cast<std::underlying_type_t<T>>(Value));
    } else {
      return std::to_string(Value);
    }
  }
  static std::string description() { return demangled(typeid(Constant).name()); }
};

}  // namespace internal

/// The name of T as it is written in source. T may be incomplete.
template <typename T>
std::string demangle() {
  return internal::unwrapped(typeid(wrapped_type<T>).name());
}

/// How a type axis shows T. Specialise it, or use NVBENCH_DECLARE_TYPE_STRINGS.
template <typename T>
struct type_strings {
  static std::string input_string() { return nvbench::demangle<T>(); }
  static std::string description() { return {}; }
};

template <typename T, T Value>
struct type_strings<std::integral_constant<T, Value>>
    : internal::constant_strings<T, Value, std::integral_constant<T, Value>> {};

template <auto Value, typename T>
struct type_strings<enum_type<Value, T>>
    : internal::constant_strings<T, Value, enum_type<Value, T>> {};

}  // namespace nvbench
#pragma GCC visibility pop

/// Names a type on axes and on the command line. Use it at global scope.
#define NVBENCH_DECLARE_TYPE_STRINGS(Type, InputString, Description) \
  namespace nvbench {                                                \
  template <>                                                        \
  struct type_strings<Type> {                                        \
    static std::string input_string() { return {InputString}; }      \
    static std::string description() { return {Description}; }       \
  };                                                                 \
  }

/// Names the values of an enum through two functions from a value to text. Use it at global scope.
#define NVBENCH_DECLARE_ENUM_TYPE_STRINGS(Enum, InputString, Description) \
  namespace nvbench {                                                     \
  template <Enum Value>                                                   \
  struct type_strings<enum_type<Value, Enum>> {                           \
    static std::string input_string() { return InputString(Value); }      \
    static std::string description() { return Description(Value); }       \
  };                                                                      \
  }

NVBENCH_DECLARE_TYPE_STRINGS(nvbench::int8_t, "I8", "int8_t")
NVBENCH_DECLARE_TYPE_STRINGS(nvbench::int16_t, "I16", "int16_t")
NVBENCH_DECLARE_TYPE_STRINGS(nvbench::int32_t, "I32", "int32_t")
NVBENCH_DECLARE_TYPE_STRINGS(nvbench::int64_t, "I64", "int64_t")
NVBENCH_DECLARE_TYPE_STRINGS(nvbench::uint8_t, "U8", "uint8_t")
NVBENCH_DECLARE_TYPE_STRINGS(nvbench::uint16_t, "U16", "uint16_t")
NVBENCH_DECLARE_TYPE_STRINGS(nvbench::uint32_t, "U32", "uint32_t")
NVBENCH_DECLARE_TYPE_STRINGS(nvbench::uint64_t, "U64", "uint64_t")
NVBENCH_DECLARE_TYPE_STRINGS(nvbench::float32_t, "F32", "float")
NVBENCH_DECLARE_TYPE_STRINGS(nvbench::float64_t, "F64", "double")
