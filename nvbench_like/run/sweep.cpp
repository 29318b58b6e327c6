#include "nvbench_like/run/sweep.hpp"

#include <cstdio>
#include <iostream>
#include <utility>

#include "nvbench_like/bench/access.hpp"
#include "nvbench_like/gpu/discovery.hpp"
#include "nvbench_like/run/state_runner.hpp"

namespace nvbench::internal {
namespace {

void record_state(const sweep& work, std::size_t position, result outcome) {
  if (!work.keeps_all_samples) {
    outcome.samples = thinned(outcome.samples);
    outcome.clocks.clear();
  }
  work.results.record(position, outcome);
  ++work.link.finished;
  work.link.is_journal_full = !work.results.problem().empty();
  if (work.display != nullptr) {
    work.display->end_state(position, outcome);
  }
}

void record_lost_state(const sweep& work) {
  const int64_t lost = std::exchange(work.link.lost_job, worker_link::no_job);
  const auto position = static_cast<std::size_t>(lost);
  if (lost != worker_link::no_job && !work.results.has(position)) {
    record_state(
        work, position,
        unmeasured(work.plan, position, work.link.lost_status, work.link.lost_reason.data()));
  }
}

/// So that a crash does not take the output of earlier states with it.
void flush_output() {
  std::cout.flush();
  std::fflush(stdout);
}

/// Tells the supervisor, while it lives, whom to blame for a crash and how long to wait.
class deadline_scope {
public:
  deadline_scope(worker_link& link, int64_t position) : m_link{link} {
    static int64_t steps = 0;
    link.job = position;
    link.step = ++steps;
  }
  ~deadline_scope() {
    m_link.step = 0;
    m_link.job = worker_link::no_job;
  }
  deadline_scope(const deadline_scope&) = delete;
  deadline_scope& operator=(const deadline_scope&) = delete;

private:
  worker_link& m_link;
};

result run_state(const sweep& work, state_runner& runner, std::size_t position) {
  const job& task = work.plan.jobs[position];
  const benchmark_base& benchmark = *work.benchmarks[task.benchmark];
  if (task.device == no_device && !benchmark.get_is_cpu_only()) {
    return unmeasured(work.plan, position,
                      work.allows_no_gpu ? state_status::skipped : state_status::not_run,
                      "No GPU: " + discover_gpus().problem + ".");
  }
  flush_output();
  {
    const deadline_scope tear_down{work.link, worker_link::no_job};
    runner.make_way_for(benchmark, task);
  }
  work.link.watch.deadline = state_deadline(access::spec(benchmark).settings);
  const deadline_scope running{work.link, static_cast<int64_t>(position)};
  return runner.run(benchmark, task);
}

void skip_rest_of_benchmark(const sweep& work, std::size_t stopper) {
  const std::size_t end = work.plan.benchmarks[work.plan.jobs[stopper].benchmark].last_job;
  for (std::size_t position = stopper + 1; position < end; ++position) {
    if (!work.results.has(position)) {
      record_state(work, position,
                   unmeasured(work.plan, position, state_status::skipped,
                              "An earlier state stopped this benchmark."));
    }
  }
}

void run_remaining(const sweep& work, state_runner& runner) {
  for (std::size_t position = 0; position < work.plan.jobs.size(); ++position) {
    const bool has_audience = work.has_other_reports || work.display == nullptr || std::cout;
    if (work.link.watch.stop_signal != 0 || runner.is_poisoned() || !has_audience) {
      return;
    }
    if (work.results.has(position)) {
      continue;
    }
    if (work.display != nullptr) {
      work.display->begin_state(position);
    }
    try {
      record_state(work, position, run_state(work, runner, position));
    } catch (const run_interrupted&) {
      return;
    }
    if (runner.take_stop_request()) {
      skip_rest_of_benchmark(work, position);
    }
  }
}

}  // namespace

result unmeasured(const run_plan& plan, std::size_t position, state_status status,
                  std::string reason) {
  result outcome;
  outcome.status = status;
  outcome.reason = std::move(reason);
  outcome.settings = plan.spec_of(plan.jobs[position]).settings;
  return outcome;
}

void run_sweep(const sweep& work) {
  record_lost_state(work);
  work.link.watch.deadline = state_deadline({});
  auto runner = std::make_unique<state_runner>(work.link.watch);
  run_remaining(work, *runner);
  if (runner->is_poisoned()) {
    if (work.link.is_supervised && !work.link.is_journal_full) {
      restart_worker();
    }
    // Never destroyed: a user's destructor that aborts on the CUDA error would cost the reports.
    static std::vector<state_runner*>& abandoned = *new std::vector<state_runner*>;
    abandoned.push_back(runner.release());
    return;
  }
  flush_output();
  const deadline_scope tear_down{work.link, worker_link::no_job};
  runner.reset();
}

}  // namespace nvbench::internal
