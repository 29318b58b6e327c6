#pragma once

#include <functional>
#include <memory>

#include "nvbench_like/core/erased.hpp"

namespace nvbench::internal {
class fixture_set;
}  // namespace nvbench::internal

#pragma GCC visibility push(default)
namespace nvbench {

/// As a fixture's first argument, it puts off building until a state reaches the fixture. That must
/// not be in two threads at once.
struct at_first_use_t {};
inline constexpr at_first_use_t at_first_use{};

namespace internal {

/// A registered fixture, with its type erased.
class fixture_slot {
public:
  fixture_slot(bool is_per_device, bool is_lazy, std::function<std::shared_ptr<void>()> build);
  ~fixture_slot();
  fixture_slot(const fixture_slot&) = delete;
  fixture_slot& operator=(const fixture_slot&) = delete;

  /// Throws std::runtime_error outside a run, and if it could not be built.
  [[nodiscard]] void* object() const;

private:
  friend fixture_set;

  bool m_is_per_device;
  bool m_is_lazy;
  std::function<std::shared_ptr<void>()> m_build;
  void* m_object = nullptr;
  fixture_set* m_owner = nullptr;
};

template <typename T, bool IsPerDevice>
class fixture {
public:
  /// Keeps copies of `arguments` for T's constructor.
  template <typename... Arguments>
  explicit fixture(Arguments... arguments)
      : m_slot{IsPerDevice, false, [arguments...] { return own_erased(new T(arguments...)); }} {}
  template <typename... Arguments>
  explicit fixture(at_first_use_t /*when*/, Arguments... arguments)
      : m_slot{IsPerDevice, true, [arguments...] { return own_erased(new T(arguments...)); }} {}

  T& operator*() const { return *operator->(); }
  T* operator->() const { return static_cast<T*>(m_slot.object()); }

private:
  fixture_slot m_slot;
};

}  // namespace internal

/// Define one at namespace scope to have a T built before the first state. Fixtures are destroyed
/// after the last generator, in reverse order, while CUDA is still up. Benchmarks reach the object
/// with `*` and `->`. If its constructor throws, the states that reach it fail and the others get a
/// warning.
template <typename T>
using process_fixture = internal::fixture<T, false>;

/// The same, with one T for each device, built before the first state on it and with that device
/// current. A state reaches the one of its own device.
template <typename T>
using device_fixture = internal::fixture<T, true>;

}  // namespace nvbench
#pragma GCC visibility pop
