#include "fake_cuda/runtime/hardware.hpp"

#include <algorithm>

namespace fake_cuda::internal {
namespace {

/// As on hardware, the clocks read far from zero, and a double cannot hold the nanoseconds.
constexpr std::uint64_t first_nanosecond = 1'700'000'000'000'000'000;
constexpr std::uint64_t first_cycle = 1'000'000'000'000;

constexpr seconds default_kernel_time{10e-6};
constexpr seconds read_clocks_time{1e-6};
constexpr seconds longest_time{1e9};  // Anything longer is endless, and would overflow.

template <typename Value>
Value argument(void** arguments, int index) {
  return *static_cast<Value*>(arguments[index]);
}

nanoseconds end_after(nanoseconds start, seconds time) {
  return time < longest_time ? start + rounded(std::max(time, seconds{0})) : never;
}

bool is_library_kernel(const kernel_function& kernel) {
  return kernel.role != kernel_role::plain && kernel.role != kernel_role::sleep_kernel;
}

/// What noise and outliers multiply a run's time by.
double draw_factor(runtime& cuda, const kernel_function& kernel) {
  const bool is_quiet = is_library_kernel(kernel);
  const auto noise = kernel.behaviour->noise.value_or(is_quiet ? 0 : cuda.config.noise);
  const auto outliers =
      kernel.behaviour->outliers.value_or(is_quiet ? outlier_model{} : cuda.config.outliers);
  auto& random = cuda.kernel_random;
  double factor = 1;
  if (noise > 0) {
    factor += std::normal_distribution<double>{0, noise}(random);
  }
  if (outliers.share > 0 && std::bernoulli_distribution{outliers.share}(random)) {
    factor += outliers.mean_excess * std::exponential_distribution<double>{}(random);
  }
  return factor;
}

seconds nominal_time(const operation& work, const kernel_run& run) {
  const auto& behaviour = *work.kernel->behaviour;
  if (behaviour.time) {
    return behaviour.time(run);
  }
  return work.time.value_or(default_kernel_time);
}

nanoseconds start_kernel(runtime& cuda, int device_index, operation& work) {
  auto& gpu = cuda.devices[device_index];
  const auto& kernel = *work.kernel;
  auto& behaviour = *kernel.behaviour;
  if (cuda.config.speed) {
    gpu.meter.set_speed(cuda.config.speed({work.start, gpu.launches, device_index}), work.start);
  }
  gpu.launches += is_library_kernel(kernel) ? 0 : 1;
  const kernel_run run{behaviour.runs++, work.start, device_index, work.trace->grid,
                       work.trace->block};
  if (run.index >= behaviour.good_runs) {
    work.fault = behaviour.fault;
  }
  if (work.hold) {
    return work.hold->timeout > seconds{0} ? end_after(work.start, work.hold->timeout) : never;
  }
  if (behaviour.never_ends) {
    return never;
  }
  const double speed = kernel.role == kernel_role::sleep_kernel ? 1 : gpu.meter.speed();
  const auto time = nominal_time(work, run) * draw_factor(cuda, kernel) / speed;
  return end_after(work.start + work.fixed_cost, time);
}

nanoseconds start_operation(runtime& cuda, const stream& source, operation& work) {
  if (work.trace) {
    cuda.devices[source.device].meter.begin_work(work.start);
  }
  return work.kernel != nullptr ? start_kernel(cuda, source.device, work)
                                : work.start + work.fixed_cost;
}

/// This write stands for the device's, which ThreadSanitizer would not see either.
__attribute__((no_sanitize("thread"), noinline)) void report_timeout(const hold_flags& hold) {
  *hold.timed_out = 1;
}

void report_activity(const runtime& cuda, const stream& source, const operation& work) {
  auto trace = *work.trace;
  trace.start_ns = work.start.count();
  trace.end_ns = work.end.count();
  trace.device = source.device;
  trace.stream = source.id;
  for (const auto* watcher : cuda.observers) {
    if (watcher->on_finished) {
      watcher->on_finished(trace);
    }
  }
}

void finish_operation(runtime& cuda, const stream& source, operation& work) {
  if (work.trace) {
    cuda.devices[source.device].meter.end_work(work.end);
  }
  if (work.fault != cudaSuccess) {
    cuda.sticky_error = work.fault;
    cuda.drop_work();
    return;
  }
  if (work.hold) {
    report_timeout(*work.hold);
  }
  // A later record of the same event replaces this one.
  if (work.records && work.records->recorded.on.get() == &source &&
      work.records->recorded.count == source.finished) {
    work.records->time = work.end;
  }
  if (work.effect) {
    work.effect(work.end);
  }
  if (work.trace) {
    report_activity(cuda, source, work);
  }
}

void act_as_read_clocks(runtime& cuda, operation& work, void** arguments) {
  work.time = read_clocks_time;
  work.effect = [&cuda, index = cuda.this_thread().device,
                 time = argument<std::uint64_t*>(arguments, 0),
                 cycles = argument<std::uint64_t*>(arguments, 1)](nanoseconds end) {
    const auto& gpu = cuda.devices[index];
    *time = first_nanosecond + end.count();
    *cycles =
        first_cycle + std::llround(gpu.meter.time_at_peak(end).count() * gpu.model.clock_khz * 1e3);
  };
}

void act_by_role(runtime& cuda, operation& work, void** arguments) {
  switch (work.kernel->role) {
    case kernel_role::plain:
      break;
    case kernel_role::sleep_kernel:
      work.time = seconds{argument<double>(arguments, 0)};
      break;
    case kernel_role::hold_stream:
      work.hold = {argument<volatile std::int32_t*>(arguments, 0),
                   argument<volatile std::int32_t*>(arguments, 1),
                   seconds{argument<double>(arguments, 2)}};
      break;
    case kernel_role::read_clocks:
      act_as_read_clocks(cuda, work, arguments);
      break;
    case kernel_role::evict_l2:
      work.trace->bytes = argument<std::size_t>(arguments, 1);
      work.time = seconds{static_cast<double>(work.trace->bytes) /
                          cuda.current_device().model.bytes_per_second()};
      break;
  }
}

}  // namespace

executor make_hardware(runtime& cuda) {
  return {[&cuda](const stream& on, operation& work) { return start_operation(cuda, on, work); },
          [&cuda](const stream& on, operation& work) { finish_operation(cuda, on, work); }};
}

operation make_kernel_operation(runtime& cuda, const kernel_function& kernel, activity trace,
                                void** arguments) {
  trace.name = kernel.mangled_name.c_str();
  trace.registers = kernel.behaviour->registers;
  operation work;
  work.kernel = &kernel;
  work.trace = trace;
  act_by_role(cuda, work, arguments);
  if (kernel.behaviour->body) {
    work.effect = [body = kernel.behaviour->body(arguments)](nanoseconds) { body(); };
  }
  return work;
}

}  // namespace fake_cuda::internal
