#pragma once

#include <cupti_result.h>

#include <chrono>
#include <cstdint>
#include <string>

namespace fake_cuda {

/// Why cuptiProfilerDeviceSupported says no.
enum class profiling_obstacle { none, architecture, sli, vgpu, vgpu_off, confidential, cmp, wsl };

/// Controls the fake CUPTI for one test. Create it after the fake_gpu; its construction and each
/// reset of the runtime restore the defaults.
///
/// Tracing gives a record for all that the fake runtime ran, newest first. The range profiler takes
/// one pass for each of these metrics that is asked for, except the first:
///
///   gpu__time_duration      nanoseconds of device work in the range
///   sm__ctas_launched       blocks
///   dram__bytes_read        bytes copied, and read by evict_l2 (dram__bytes_op_read on GB202)
///   dram__bytes_write       bytes copied or set (dram__bytes_op_write on GB202)
///   dram__bytes             the two together
///   dram__throughput        that as a share of an H100's peak
///   l1tex__t_sector_hit_rate, lts__t_sector_hit_rate                 25% and 50%
///   smsp__sass_average_data_bytes_per_sector_mem_global_op_{ld,st}   75% and 100%
///
/// The four ratios have no value in a range without a kernel.
class fake_cupti {
public:
  fake_cupti();

  /// After `good_calls`, each call of `function` returns `error` and does nothing.
  fake_cupti& refuse(const std::string& function, CUptiResult error, std::int64_t good_calls = 0);
  fake_cupti& other_subscriber();  ///< As under Nsight.

  // Tracing.

  /// After `good` more records, the next `count` are dropped.
  fake_cupti& drop_records(std::int64_t count, std::int64_t good = 0);
  /// After `good` more records, the next `count` have zero timestamps.
  fake_cupti& blank_timestamps(std::int64_t count, std::int64_t good = 0);
  /// Lengthens each kernel that is launched while kernels are traced. Default: 0.
  fake_cupti& tracing_cost(std::chrono::nanoseconds per_kernel);
  /// Timestamps count so many ticks a nanosecond, as after torch.profiler. Default: 1.
  fake_cupti& tick_rate(double rate);
  /// Reports copies from device to device as copies between two GPUs.
  fake_cupti& peer_copies();

  // Counters.

  fake_cupti& chip(const std::string& name);  ///< GH100, the default, or GB202.
  fake_cupti& obstacle(profiling_obstacle cause);
  fake_cupti& drop_ranges();
  fake_cupti& never_finish_passes();
  fake_cupti& crash_when_listing();

  // What happened.

  std::int64_t calls(const std::string& function) const;  ///< Refused ones too.
  std::int64_t calls() const;

  /// Whether nothing is subscribed, enabled, initialised or allocated.
  bool is_idle() const;
};

}  // namespace fake_cuda

using fake_cuda::fake_cupti;
