#include "nvbench_like/measure/protocol.hpp"

#include <fmt/format.h>
#include <algorithm>
#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/measure/exec_tag.hpp"
#include "nvbench_like/stats/criterion_manager.hpp"
#include "nvbench_like/stats/precision_criterion.hpp"

namespace nvbench::internal {
namespace {

void add_if(std::vector<pass>& passes, bool is_wanted, pass next) {
  if (is_wanted) {
    passes.push_back(next);
  }
}

void plan_full_measurement(protocol& resolved, const settings& values, unsigned flags) {
  constexpr double longest_pause = 0.5;
  const bool follows_nvbench = values.method == "nvbench";
  const bool uses_events = values.timer != "cupti";
  resolved.holds = !resolved.may_sync && !values.disable_blocking_kernel;
  resolved.times_whole_device = values.other_streams == "include";
  resolved.checks_other_streams =
      resolved.times_whole_device || (values.other_streams == "check" && !follows_nvbench);
  resolved.times_launch_cost = !follows_nvbench;
  resolved.summarises_void_times = follows_nvbench;
  resolved.suggests_tracing = values.timer == "events";
  resolved.longest_throttle_wait = follows_nvbench ? values.timeout / 2 : longest_pause;

  add_if(resolved.passes, !values.metrics.empty(), pass::counters);
  add_if(resolved.passes, values.graph, pass::graphs);
  std::vector<pass>& by_events = uses_events ? resolved.passes : resolved.instead_of_trace;
  by_events.push_back(pass::cold);
  add_if(by_events, (flags & no_batch_flag) == 0 && !values.skip_batched,
         follows_nvbench ? pass::racing_batch : pass::batch);
  add_if(resolved.passes, values.timer != "events", pass::trace);
  add_if(resolved.passes, values.sustained > 0, pass::sustained);
}

void plan_for_gpu(protocol& resolved, const settings& values, unsigned flags) {
  resolved.may_sync = (flags & sync_flag) != 0;
  resolved.is_profiled = values.run_once;
  if (!values.smoke && resolved.used.cache != "warm") {
    resolved.flush =
        resolved.used.cache == "cold" ? cache_flush::by_reading : cache_flush::by_writing;
  }
  if (resolved.runs_once) {
    resolved.passes = {pass::cold};
    resolved.used.graph = false;
    resolved.give_up_tracing();
  } else {
    plan_full_measurement(resolved, values, flags);
  }
  add_if(resolved.passes, values.peak_memory, pass::peak_memory);
}

std::string hint_on_flags(const protocol& resolved, const settings& values) {
  if (resolved.is_profiled && !resolved.warms_up) {
    return "The sample is a first call, with no warm-up. --profile --cold-warmup-runs 1 adds "
           "one.";
  }
  const auto* target = std::get_if<int64_t>(find_value(values.criterion_params, "target-samples"));
  if (!resolved.runs_once && target != nullptr && *target < values.min_samples) {
    return fmt::format("The least count of {} samples overrules the target. Add --min-samples {}.",
                       values.min_samples, *target);
  }
  return {};
}

}  // namespace

void protocol::give_up_tracing() { used.timer = "events"; }

protocol resolve(const settings& values, unsigned flags, bool is_on_gpu) {
  if ((flags & gpu_flag) != 0 && !is_on_gpu) {
    throw usage_error{"exec_tag::gpu was used in a CPU-only benchmark"};
  }
  if ((flags & no_gpu_flag) != 0 && is_on_gpu) {
    throw usage_error{"exec_tag::no_gpu needs a benchmark with set_is_cpu_only(true)"};
  }
  protocol resolved;
  resolved.runs_once = values.run_once || values.smoke;
  resolved.fixed_samples = static_cast<std::size_t>(values.profiled_samples);
  resolved.warms_up = !resolved.runs_once || values.warms_up_profile;
  resolved.used = setup_of(values, is_on_gpu);
  resolved.used.criterion = choose_criterion(values, known_criteria()).name;
  if (precision_criterion criterion; resolved.used.criterion == criterion.get_name()) {
    criterion.initialize(values.criterion_params);
    resolved.precision = criterion.get_params().get_float64("precision");
  }
  if (is_on_gpu) {
    plan_for_gpu(resolved, values, flags);
  } else {
    resolved.passes = {pass::host};
    resolved.settles_for_noise = values.criterion_params.get_size() == 0;
  }
  resolved.hint = hint_on_flags(resolved, values);
  return resolved;
}

duration_range forecast(const settings& values, bool is_on_gpu) {
  const protocol resolved = resolve(values, 0, is_on_gpu);
  const named_values params = criterion_parameters(values);
  const auto given = [&](const char* name, double otherwise) {
    return std::min(params.has_value(name) ? params.get_float64(name) : otherwise, values.timeout);
  };
  const double most = resolved.runs_once ? 0 : given("max-time", values.timeout);
  const double least = std::min(given("min-time", first_look_seconds), most);
  duration_range sum;
  for (const pass each : resolved.passes) {
    const double cap = each == pass::batch ? values.batch_target_time : most;
    const double fixed = each == pass::sustained      ? values.sustained
                         : each == pass::racing_batch ? values.batch_target_time
                                                      : 0;
    const bool samples =
        each == pass::cold || each == pass::batch || each == pass::trace || each == pass::host;
    sum.least += samples ? std::min(least, cap) : fixed;
    sum.most += samples ? std::min(most, cap) : fixed;
  }
  return sum;
}

}  // namespace nvbench::internal
