#include "nvbench_like/measure/exec.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nvbench_like/analyse/summaries.hpp"
#include "nvbench_like/analyse/tags.hpp"
#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/core/loaded_files.hpp"
#include "nvbench_like/gpu/cuda_error.hpp"
#include "nvbench_like/measure/device_instruments.hpp"
#include "nvbench_like/measure/event_probe.hpp"
#include "nvbench_like/measure/passes.hpp"

namespace nvbench::internal {
namespace {

void add_workload(exec_context& exec, const round_steps& round) {
  const auto timed = std::count_if(round.steps.begin(), round.steps.end(),
                                   [](const step& each) { return each.is_timed; });
  if (timed == 0) {
    throw usage_error{"the sequence is empty: it needs a measure step"};
  }
  const bool is_candidate = !exec.workloads.empty();
  exec.workloads.push_back({exec,
                            round,
                            {exec.outcome, exec.inputs.execs, round.name, is_candidate},
                            exec.inputs.rounds});
  for (const step& each : round.steps) {
    if (!each.name.empty() && !is_candidate) {
      exec.inputs.work.phases.try_emplace(each.name, declared_work::phase{timed > 1, each.size});
    }
  }
}

/// Collects any CUDA error of the set-up, so that the first launch is not blamed for it.
void finish_set_up(exec_context& exec) {
  exec.inputs.renew_instruments();
  const cudaError_t left_over = take_any_error(exec.inputs);
  synchronize_stream(exec.inputs.timed_stream());
  if (left_over != cudaSuccess) {
    exec.outcome.warn(
        "earlier_error", "",
        fmt::format("{} went unchecked.", cuda_error{left_over, "the set-up"}.what()));
  }
}

/// The warm-up holds no stream, because a kernel's first launch may wait for the device.
void warm_up_unheld(exec_context& exec) {
  constexpr double least_hold_timeout = 0.25;
  exec.instruments().warm_up();
  exec.for_each([&](workload& work) {
    event_probe instrument{work};
    warm_up(instrument);
    work.hold_timeout = std::max(least_hold_timeout, 10 * work.launcher_seconds);
  });
  exec.is_held = exec.protocol.holds && stream_hold::is_possible();
  if (exec.protocol.holds && !exec.is_held) {
    exec.outcome.warn("unheld", "",
                      "CUDA_LAUNCH_BLOCKING makes each launch wait, so this was timed without "
                      "holding the stream, host gaps included. Unset it.");
  }
}

void run_passes(exec_context& exec, const std::vector<pass>& passes);

void trace_or_fall_back(exec_context& exec) try {
  time_traced(exec);
} catch (const unavailable_error& error) {
  exec.protocol.give_up_tracing();
  exec.instruments().has_hinted_cupti = true;
  exec.outcome.warn("cupti_unavailable", "",
                    fmt::format("Only events timed this state. {}", error.what()));
  run_passes(exec, exec.protocol.instead_of_trace);
}

void run_pass(exec_context& exec, pass next) {
  workload& first = exec.workloads.front();  // Counters and memory are only the baseline's.
  switch (next) {
    case pass::counters:
      first.attempt([&] { collect_metrics(first); });
      return;
    case pass::graphs:
      return replace_with_graphs(exec);
    case pass::cold:
      return time_cold(exec);
    case pass::batch:
    case pass::racing_batch:
      return time_batches(exec, next == pass::racing_batch);
    case pass::trace:
      return trace_or_fall_back(exec);
    case pass::host:
      return time_on_host(exec);
    case pass::sustained:
      return exec.for_each(measure_sustained);
    case pass::peak_memory:
      first.attempt([&] { measure_peak_memory(first); });
      return;
  }
}

void run_passes(exec_context& exec, const std::vector<pass>& passes) {
  for (const pass next : passes) {
    run_pass(exec, next);
    derive_rates(exec.outcome, exec.inputs.work);
  }
}

/// Launch costs come last in the `exec`'s times, so that none is ever taken for a headline.
void add_launch_costs(exec_context& exec) {
  // Behind a hold that was forced, the launcher waited for the GPU.
  if (!exec.is_held) {
    return;
  }
  exec.for_each([&](const workload& work) {
    if (work.launch_costs.empty() || work.is_void) {
      return;
    }
    const timing& cost = work.times.add(time_kind::launch, work.launch_costs, {});
    if (exec.config().launch_cost) {
      summarise_launch_cost(exec.outcome.summaries, cost, work.times.is_candidate);
    }
  });
}

/// Gives each candidate the columns of its headline time.
void summarise_candidates(exec_context& exec) {
  const timing* headline = nullptr;
  for (const timing& time : exec.outcome.times) {
    if (time.key.exec != exec.inputs.execs) {
      continue;
    }
    if (headline == nullptr) {
      headline = &time;
    } else if (time.key.kind == headline->key.kind && time.key.phase.empty() && !time.is_void()) {
      summarise_candidate(exec.outcome.summaries, time);
    }
  }
}

/// Rates are only the baseline's, so they cannot tell what a candidate's steps declare.
void summarise_declared_work(const workload& candidate) {
  work_size total;
  for (const step& each : candidate.round.steps) {
    total.elements += each.size ? each.size->elements : 0;
    total.bytes += each.size ? each.size->bytes : 0;
  }
  summary_list& summaries = candidate.exec.outcome.summaries;
  for (const auto& [unit, amount] :
       {std::pair{"elements", total.elements}, {"bytes", total.bytes}}) {
    std::string tag = own_tag(fmt::format("candidate/{}/{}", candidate.times.name, unit));
    if (amount > 0 && find_summary(summaries, tag) == nullptr) {
      summaries.push_back(hidden_summary(std::move(tag), unit, "", "What its steps declare",
                                         static_cast<int64_t>(amount)));
    }
  }
}

/// A workload that dropped out fails the state, and takes its times with it.
void conclude(exec_context& exec) {
  state_result& outcome = exec.outcome;
  for (const workload& work : exec.workloads) {
    if (work.failure.empty()) {
      continue;
    }
    outcome.status = state_status::failed;
    outcome.reason += (outcome.reason.empty() ? "" : "\n") + work.failure;
    const auto is_its = [&](const timing& time) {
      return time.key.exec == exec.inputs.execs && time.key.candidate == work.times.name;
    };
    auto& times = outcome.times;
    times.erase(std::remove_if(times.begin(), times.end(), is_its), times.end());
    if (!work.times.is_candidate) {
      const advice_names names = outcome.names;
      outcome = {outcome.status, outcome.reason, outcome.settings, times, {}, outcome.warnings};
      outcome.names = names;
    }
  }
  for (timing& time : outcome.times) {
    if (time.key.exec == exec.inputs.execs) {
      time.used = exec.protocol.used;
      time.speedup = exec.workloads.front().failure.empty() ? time.speedup : std::nullopt;
    }
  }
  if (exec.workloads.front().failure.empty()) {
    summarise_candidates(exec);
    std::for_each(exec.workloads.begin() + 1, exec.workloads.end(), summarise_declared_work);
  }
  exec.inputs.has_new_work = false;
  ++exec.inputs.execs;
}

}  // namespace

void measure(state_inputs& inputs, state_result& outcome, const std::vector<round_steps>& rounds,
             unsigned flags) try {
  note_loaded_libraries();  // The benchmark may close a plug-in before its state ends.
  exec_context exec{inputs, outcome, resolve(outcome.settings, flags, inputs.device.has_value())};
  for (const round_steps& round : rounds) {
    add_workload(exec, round);
  }
  inputs.watch->deadline = state_deadline(outcome.settings);
  try {
    if (inputs.device) {
      finish_set_up(exec);
    }
    if (inputs.device && exec.protocol.warms_up) {
      warm_up_unheld(exec);
    }
    run_passes(exec, exec.protocol.passes);
    add_launch_costs(exec);
    if (!exec.protocol.hint.empty()) {
      outcome.warn("hint", "", exec.protocol.hint);
    }
  } catch (const state_skipped&) {
    // The state's status says so.
  }
  conclude(exec);
} catch (const std::exception& error) {
  inputs.watch->note_error(error.what());
  throw;
}

void warm_up(probe& instrument) {
  // A first call this slow has probably compiled or loaded something, and says little of the rest.
  constexpr double slow_first_call = 0.025;
  workload& work = instrument.work;
  const exec_context& exec = work.exec;
  const settings& config = exec.config();
  const int64_t began = host_nanoseconds();

  for (int64_t played = 1;; ++played) {
    const reading& round = instrument.play_round();
    work.round_seconds = round.time;
    const bool needs_second = played == 1 && exec.inputs.device && !exec.protocol.may_sync &&
                              round.launcher_time > slow_first_call;
    if (played == 1) {
      work.verify();
    }
    const double limit = config.cold_max_warmup_walltime;
    if ((played >= config.cold_warmup_runs && !needs_second) ||
        (limit > 0 && host_seconds_since(began) >= limit)) {
      break;
    }
  }
  if (work.round_seconds < config.skip_time) {
    exec.outcome.status = state_status::skipped;
    exec.outcome.reason =
        fmt::format("The warm-up took {:.3g} s, less than the skip time of {:.3g} s.",
                    work.round_seconds, config.skip_time);
    throw state_skipped{};
  }
}

}  // namespace nvbench::internal
