#pragma once

#include <cstddef>
#include <type_traits>

#pragma GCC visibility push(default)
namespace nvbench {
namespace internal {

struct element_type {
  std::size_t size;
  long double (*read)(const void* element);  ///< It holds any 64-bit integer exactly.
};

void require_close(const void* got, const void* want, std::size_t count, element_type type,
                   double relative, double absolute);

template <typename T>
long double read_element(const void* element) {
  using number = std::conditional_t<std::is_arithmetic_v<T>, T, float>;
  return static_cast<long double>(static_cast<number>(*static_cast<const T*>(element)));
}

template <typename T>
inline constexpr double usual_relative_error = std::is_integral_v<T> ? 0
                                               : sizeof(T) >= 8      ? 1e-7
                                               : sizeof(T) == 4      ? 1.3e-6
                                                                     : 1e-3;
template <typename T>
inline constexpr double usual_absolute_error = std::is_integral_v<T> ? 0
                                               : sizeof(T) >= 8      ? 1e-7
                                                                     : 1e-5;

}  // namespace internal

/// For `verify`: throws std::runtime_error, with the number of wrong elements and the worst one,
/// unless |got - want| <= absolute + relative * |want| for each. NaN is always wrong. Either array
/// may be in device or host memory. Integers must be equal unless a tolerance is given.
template <typename T>
void require_close(const T* got, const T* want, std::size_t count,
                   double relative = internal::usual_relative_error<T>,
                   double absolute = internal::usual_absolute_error<T>) {
  internal::require_close(got, want, count, {sizeof(T), &internal::read_element<T>}, relative,
                          absolute);
}

}  // namespace nvbench
#pragma GCC visibility pop
