#pragma once

#include <type_traits>

namespace nvbench {
namespace internal {

struct optimisation_barrier {
  template <typename T>
  __attribute__((always_inline)) void operator()(T&& value) const {
    using plain = std::remove_reference_t<T>;
    constexpr bool fits_register =
        (std::is_integral_v<plain> || std::is_pointer_v<plain>)&&sizeof(plain) <= sizeof(void*);
    if constexpr (std::is_const_v<plain> && fits_register) {
      asm volatile("" : : "r"(value) : "memory");
    } else if constexpr (std::is_const_v<plain>) {
      asm volatile("" : : "m"(value) : "memory");
    } else if constexpr (fits_register) {
      asm volatile("" : "+r"(value) : : "memory");
    } else {
      asm volatile("" : "+m"(value) : : "memory");
    }
  }
};

}  // namespace internal

/// Makes the compiler compute a value that nothing uses, and forget what it knows of a variable.
/// It is an object, so that argument-dependent lookup never sets it beside a user's own function.
inline constexpr internal::optimisation_barrier do_not_optimize{};

}  // namespace nvbench
