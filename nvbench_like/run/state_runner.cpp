#include "nvbench_like/run/state_runner.hpp"

#include <fmt/format.h>

#include "nvbench_like/bench/access.hpp"
#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/gpu/discovery.hpp"
#include "nvbench_like/gpu/nvtx_range.hpp"
#include "nvbench_like/measure/gpu_probe.hpp"
#include "nvbench_like/measure/rates.hpp"

namespace nvbench::internal {
namespace {

/// Keeps nothing that was measured before the failure, so that no reader takes it for a result.
void mark_failed(trial& running) {
  result& outcome = running.outcome;
  outcome = {state_status::failed,
             "Unexpected error: " + describe_current_exception(),
             std::move(outcome.settings),
             {},
             std::move(outcome.warnings),
             {},
             {},
             {}};
  running.watch.note_error(outcome.reason);
}

void check_was_measured(const trial& running) {
  if (running.was_measured || running.is_skipped()) {
    return;
  }
  const std::string_view swallowed = running.watch.last_error.data();
  throw usage_error{swallowed.empty() ? "the benchmark returned without calling exec or skip"
                                      : std::string{swallowed}};
}

}  // namespace

state_runner::~state_runner() {
  drop_generator();
  m_fixtures.reset();
  while (!m_stations.empty()) {
    try_select_device(m_stations.begin()->first);
    m_stations.erase(m_stations.begin());
  }
}

void state_runner::drop_generator() {
  if (m_generator && m_generator->device != no_device) {
    try_select_device(m_generator->device);
  }
  m_generator.reset();
}

void state_runner::make_way_for(const benchmark_base& benchmark, const job& task) {
  if (m_generator &&
      (m_generator->has_failed || m_generator->benchmark != &benchmark ||
       m_generator->device != task.device ||
       m_generator->type_config != type_config_index(benchmark.get_axes(), task.point))) {
    drop_generator();
  }
}

result state_runner::run(const benchmark_base& benchmark, const job& task) {
  trial running{m_watch, nullptr, access::generators(benchmark).take_launch_error};
  running.outcome.settings = access::spec(benchmark).settings;
  m_watch.note_error("");
  try {
    attempt(benchmark, task, running);
  } catch (const run_interrupted&) {
    throw;
  } catch (const stop_runner_loop&) {
    m_has_stop_request = true;
    mark_failed(running);
  } catch (...) {
    mark_failed(running);
  }
  if (running.outcome.status == state_status::failed) {
    m_is_poisoned = task.device != no_device && has_sticky_error();
    if (m_generator) {
      m_generator->has_failed = true;
    }
    if (m_watch.stop_signal != 0) {
      throw run_interrupted{};
    }
  }
  return std::move(running.outcome);
}

void state_runner::enter_device(int device, trial& running) {
  if (device != no_device) {
    select_device(device);
    const device_record& record = discover_gpus().records.at(static_cast<std::size_t>(device));
    running.station = &m_stations.try_emplace(device, record).first->second;
    running.device.emplace(device);
    take_any_error(running);  // What an earlier state left behind.
  }
  m_fixtures->enter(device);
  if (device != no_device) {
    select_device(device);  // A fixture may have visited other devices.
  }
}

void state_runner::build_generator(const benchmark_base& benchmark, const job& task,
                                   trial& running) {
  const generator_family& family = access::generators(benchmark);
  generator built{&benchmark, task.device, type_config_index(benchmark.get_axes(), task.point)};
  const generator_ops& ops = family.combinations.at(built.type_config);
  if (running.station != nullptr) {
    running.station->memory_baseline = device_memory_in_use();
    built.cache = std::make_unique<persisting_l2_scope>();
  }
  built.object = ops.create != nullptr
                     ? std::shared_ptr<void>{ops.create(family.source.get()), ops.destroy}
                     : family.source;
  m_generator = std::move(built);
}

void state_runner::attempt(const benchmark_base& benchmark, const job& task, trial& running) {
  enter_device(task.device, running);
  state current = access::make_state(benchmark, task, running);
  const nvtx_range range{current.get_short_description()};

  if (!m_generator) {
    build_generator(benchmark, task, running);
  }
  const generator_ops& ops = access::generators(benchmark).combinations[m_generator->type_config];
  std::optional<persisting_l2_scope> cache;
  if (running.station != nullptr) {
    cache.emplace();
  }
  ops.run(m_generator->object.get(), current);
  if (running.station != nullptr) {
    select_device(task.device);
    synchronize_device();
  }
  check_was_measured(running);
  if (running.has_new_counts) {
    derive_rates(running);
  }
}

}  // namespace nvbench::internal
