#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "nvbench_like/measure/launch.hpp"

#pragma GCC visibility push(default)
namespace nvbench {

struct state;

namespace internal {

/// How many copies of `bytes` a rotation needs on the state's device or host. It counts towards
/// `rotation_period` for as long as it is held, which may be longer than this state.
std::shared_ptr<const std::size_t> plan_rotation(state& current, std::size_t bytes);

/// The rounds after which every rotation is back at its first copy. --graph captures so many.
std::size_t rotation_period();

}  // namespace internal

/// Copies of a buffer, used in turn, so that each has left the cache before its next launch. That
/// keeps a batch time honest, as no flush comes between its launches.
template <typename T>
struct rotating {
  /// Calls `make()` for each copy: enough to fill the last-level cache twice, from 2 to 1024.
  template <typename Make>
  rotating(state& current, std::size_t bytes_per_copy, Make&& make)
      : m_count{internal::plan_rotation(current, bytes_per_copy)} {
    m_copies.reserve(*m_count);
    while (m_copies.size() < *m_count) {
      m_copies.push_back(make());
    }
  }

  /// The copy for this round.
  T& operator[](const launch& current) { return m_copies[position(current)]; }
  const T& operator[](const launch& current) const { return m_copies[position(current)]; }

  [[nodiscard]] std::size_t size() const { return m_copies.size(); }
  auto begin() { return m_copies.begin(); }
  auto end() { return m_copies.end(); }
  [[nodiscard]] auto begin() const { return m_copies.begin(); }
  [[nodiscard]] auto end() const { return m_copies.end(); }

private:
  [[nodiscard]] std::size_t position(const launch& current) const {
    return static_cast<std::size_t>(current.get_index()) % size();
  }

  std::shared_ptr<const std::size_t> m_count;
  std::vector<T> m_copies;
};

}  // namespace nvbench
#pragma GCC visibility pop
