#include <fmt/format.h>

#include <utility>

#include "nvbench_like/analyse/summaries.hpp"
#include "nvbench_like/analyse/tags.hpp"
#include "nvbench_like/measure/device_instruments.hpp"
#include "nvbench_like/measure/passes.hpp"

namespace nvbench::internal {
namespace {

void add_readings(state_result& outcome, const gpu_conditions& now,
                  device_instruments& instruments) {
  const gpu_monitor& monitor = instruments.monitor();
  const auto add = [&](const char* leaf, std::string_view hint, const auto& value) {
    if (value) {
      outcome.summaries.push_back(
          make_summary(own_tag("conditions/") + leaf, "", hint, "From NVML", *value));
    }
  };
  add("sm_clock", "frequency", now.sm_clock);
  add("memory_clock", "frequency", now.memory_clock);
  add("temperature", "", now.temperature);
  add("throttle_reasons", "", std::optional{now.throttle_reasons});

  const std::optional<int64_t> others = monitor.other_processes();
  add("other_processes", "", others);
  if (others.value_or(0) > 0) {
    outcome.warn(
        "other_processes", "",
        fmt::format("Other processes are using this GPU ({}). The time that they take from "
                    "a kernel counts as the kernel's.",
                    *others));
  }
  if ((!others || monitor.is_mig_instance()) &&
      !std::exchange(instruments.has_hinted_neighbours, true)) {
    outcome.warn("hint", "",
                 others ? "Other MIG instances share this GPU's power and clock, and are invisible."
                        : "NVML does not list this GPU's processes, so others are invisible.");
  }
}

}  // namespace

void record_conditions(const workload& work, time_kind kind) {
  constexpr double noticeable = 0.97;
  const gpu_monitor& monitor = work.exec.instruments().monitor();
  const gpu_conditions now = monitor.conditions();
  if (!now.sm_clock) {
    return;
  }
  if (find_summary(work.exec.outcome.summaries, own_tag("conditions/sm_clock")) == nullptr) {
    add_readings(work.exec.outcome, now, work.exec.instruments());
  }
  const double share = *now.sm_clock / work.exec.instruments().full_speed();
  if (!now.throttle_reasons.empty() && share < noticeable) {
    work.times.warn("throttled", kind,
                    fmt::format("The GPU was throttled to {:.0f}% of its clock by: {}.",
                                100 * share, now.throttle_reasons));
  }
}

}  // namespace nvbench::internal
