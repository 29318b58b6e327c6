#pragma once

#include <cuda_runtime_api.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace fake_cuda {

using seconds = std::chrono::duration<double>;

/// One run of a kernel, at the moment it starts on the device.
struct kernel_run {
  std::int64_t index;  ///< Earlier runs of kernels of this name.
  seconds time;        ///< Since the reset.
  int device;          ///< As CUDA numbers it.
  dim3 grid;
  dim3 block;
};

/// Copies a launch's arguments, and returns what uses them once the kernel runs.
using argument_binder = std::function<std::function<void()>(void** arguments)>;

struct kernel_behaviour;

/// Sets what the kernels of one name do. Callbacks run inside the runtime's lock: they must not
/// throw or call CUDA.
class kernel_model {
public:
  explicit kernel_model(kernel_behaviour& behaviour) : m_behaviour{&behaviour} {}

  kernel_model& takes(seconds time);

  /// For drift and modes: `takes([](const kernel_run& run) { return 40us + run.index * 1ns; })`.
  kernel_model& takes(std::function<seconds(const kernel_run&)> time);

  /// Runs `body` on the host when the kernel ends, with as many of the kernel's arguments as it
  /// declares: `runs([](int* out, int x) { *out = x; })`.
  template <typename Function>
  kernel_model& runs(Function body) {
    return set_body(bind(std::function{std::move(body)}));
  }

  /// Gaussian, relative: 0.02 is 2%.
  kernel_model& noise(double deviation);

  /// A `share` of the runs take longer, by an exponential with this relative mean.
  kernel_model& outliers(double share, double mean_excess = 0.2);

  /// For each thread. They show in its records, and change no time.
  kernel_model& registers(int count);

  /// A wait for it blocks in real time, until the process ends or the runtime is reset.
  kernel_model& never_ends();

  /// The launch fails and queues nothing.
  kernel_model& is_refused(cudaError_t error = cudaErrorLaunchOutOfResources);

  /// The launch succeeds. After `good_runs`, the kernel's end fails all work, present and future.
  kernel_model& faults(cudaError_t error = cudaErrorIllegalAddress, std::int64_t good_runs = 0);

  /// Accepted launches since the reset; a graph's count at each replay.
  std::int64_t launches() const;

private:
  template <typename Returned, typename... Parameters>
  static argument_binder bind(std::function<Returned(Parameters...)> function) {
    return [function](void** arguments) -> std::function<void()> {
      auto values = copy<std::decay_t<Parameters>...>(arguments,  //
                                                      std::index_sequence_for<Parameters...>{});
      return [function, values] { std::apply(function, values); };
    };
  }

  template <typename... Values, std::size_t... Indices>
  static std::tuple<Values...> copy([[maybe_unused]] void** arguments,
                                    std::index_sequence<Indices...>) {
    return std::tuple<Values...>(*static_cast<Values*>(arguments[Indices])...);
  }

  kernel_model& set_body(argument_binder body);

  kernel_behaviour* m_behaviour;
};

}  // namespace fake_cuda
