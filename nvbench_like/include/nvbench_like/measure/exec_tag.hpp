#pragma once

namespace nvbench {
namespace internal {

enum exec_flag : unsigned {
  no_batch_flag = 1U << 0U,
  timer_flag = 1U << 1U,
  sync_flag = 1U << 2U,
  gpu_flag = 1U << 3U,
  no_gpu_flag = 1U << 4U,
};

template <unsigned Flags>
struct exec_tags {
  static_assert((Flags & gpu_flag) == 0 || (Flags & no_gpu_flag) == 0,
                "exec_tag::gpu and exec_tag::no_gpu exclude each other");

  template <unsigned Other>
  constexpr exec_tags<Flags | Other> operator|(exec_tags<Other> /*other*/) const {
    return {};
  }
};

}  // namespace internal

/// Tell `state::exec` about the launcher. Join them with `|`.
namespace exec_tag {

inline constexpr internal::exec_tags<0> none{};
/// Take no batch time.
inline constexpr internal::exec_tags<internal::no_batch_flag> no_batch{};
/// The launcher takes `(launch&, auto& timer)`, and calls `timer.start()` and `timer.stop()`.
inline constexpr internal::exec_tags<internal::timer_flag | internal::no_batch_flag> timer{};
/// The launcher may wait for the GPU, so the stream is not held.
inline constexpr internal::exec_tags<internal::sync_flag | internal::no_batch_flag> sync{};
/// It is an error if the benchmark is CPU-only.
inline constexpr internal::exec_tags<internal::gpu_flag> gpu{};
/// It is an error unless the benchmark is CPU-only.
inline constexpr internal::exec_tags<internal::no_gpu_flag> no_gpu{};

}  // namespace exec_tag
}  // namespace nvbench
