#pragma once

#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "nvbench_like/measure/sequence.hpp"

#pragma GCC visibility push(default)
namespace nvbench {

/// Implementations of one job, for `state::exec`. They take turns, so what drifts hits all alike,
/// and each candidate gets a speed-up over the baseline. Each is a launcher or a sequence, of which
/// the comparison keeps a copy. One that throws or fails its check loses: the state fails, and the
/// others' times are kept.
struct comparison {
  comparison();
  comparison(const comparison&);
  comparison& operator=(const comparison&);
  ~comparison();

  /// There is one. The state's usual summaries are its.
  template <typename Launcher>
  comparison& baseline(std::string name, Launcher launcher) {
    return add(std::move(name), as_sequence(std::move(launcher)), true);
  }

  template <typename Launcher>
  comparison& candidate(std::string name, Launcher launcher) {
    return add(std::move(name), as_sequence(std::move(launcher)), false);
  }

private:
  friend struct state;

  template <typename Launcher>
  static sequence as_sequence(Launcher launcher) {
    if constexpr (std::is_same_v<Launcher, sequence>) {
      return launcher;
    } else {
      return sequence{}.measure(std::move(launcher));
    }
  }

  comparison& add(std::string name, sequence round, bool is_baseline);

  std::vector<sequence> m_rounds;  ///< The baseline comes first.
  bool m_has_baseline = false;
};

}  // namespace nvbench
#pragma GCC visibility pop
