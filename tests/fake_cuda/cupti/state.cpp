#include "fake_cuda/cupti/state.hpp"

namespace fake_cuda {
namespace cupti {
namespace {

std::mutex state_mutex;
state the_state;

void count_work(range_work& sum, const activity& work) {
  sum.nanoseconds += static_cast<double>(work.end_ns - work.start_ns);
  if (work.kind == activity_kind::kernel) {
    sum.blocks += 1.0 * work.grid.x * work.grid.y * work.grid.z;
  } else {
    sum.bytes_written += static_cast<double>(work.bytes);
  }
  if (work.kind != activity_kind::memset) {
    sum.bytes_read += static_cast<double>(work.bytes);
  }
}

void observe(const activity& work) {
  const locked_state cupti;
  count_work(cupti->work, work);
  record(*cupti, work);
}

void reset() { *locked_state{} = state{}; }

const subscription watching{{observe, reset}};

}  // namespace

locked_state::locked_state() : m_lock{state_mutex}, m_state{&the_state} {}

}  // namespace cupti

using cupti::locked_state;

fake_cupti::fake_cupti() { cupti::reset(); }

fake_cupti& fake_cupti::refuse(const std::string& function, CUptiResult error,
                               std::int64_t good_calls) {
  locked_state()->refusals[function] = {error, {good_calls, INT64_MAX}};
  return *this;
}

fake_cupti& fake_cupti::other_subscriber() {
  locked_state()->is_subscribed = true;
  return *this;
}

fake_cupti& fake_cupti::drop_records(std::int64_t count, std::int64_t good) {
  locked_state()->drops = {good, count};
  return *this;
}

fake_cupti& fake_cupti::blank_timestamps(std::int64_t count, std::int64_t good) {
  locked_state()->blanks = {good, count};
  return *this;
}

fake_cupti& fake_cupti::tracing_cost(std::chrono::nanoseconds per_kernel) {
  locked_state()->tracing_cost = per_kernel;
  return *this;
}

fake_cupti& fake_cupti::tick_rate(double rate) {
  locked_state()->tick_rate = rate;
  return *this;
}

fake_cupti& fake_cupti::peer_copies() {
  locked_state()->has_peer_copies = true;
  return *this;
}

fake_cupti& fake_cupti::chip(const std::string& name) {
  locked_state()->chip = name;
  return *this;
}

fake_cupti& fake_cupti::obstacle(profiling_obstacle cause) {
  locked_state()->obstacle = cause;
  return *this;
}

fake_cupti& fake_cupti::drop_ranges() {
  locked_state()->drops_ranges = true;
  return *this;
}

fake_cupti& fake_cupti::never_finish_passes() {
  locked_state()->never_finishes = true;
  return *this;
}

fake_cupti& fake_cupti::crash_when_listing() {
  locked_state()->crashes_when_listing = true;
  return *this;
}

std::int64_t fake_cupti::calls(const std::string& function) const {
  const locked_state cupti;
  const auto found = cupti->calls.find(function);
  return found == cupti->calls.end() ? 0 : found->second;
}

std::int64_t fake_cupti::calls() const {
  const locked_state cupti;
  std::int64_t total = 0;
  for (const auto& entry : cupti->calls) {
    total += entry.second;
  }
  return total;
}

bool fake_cupti::is_idle() const {
  const locked_state cupti;
  return !cupti->is_subscribed && cupti->enabled.empty() && !cupti->is_profiler_initialized &&
         cupti->live_objects == 0;
}

}  // namespace fake_cuda
