#include "nvbench_like/measure/sustained_load.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "nvbench_like/core/metrics.hpp"
#include "nvbench_like/gpu/cuda_error.hpp"
#include "nvbench_like/measure/conditions.hpp"
#include "nvbench_like/measure/gpu_probe.hpp"
#include "nvbench_like/measure/gpu_station.hpp"
#include "nvbench_like/measure/sampling.hpp"

namespace nvbench::internal {
namespace {

constexpr std::string_view sustained_tag = "nv/sustained/time/gpu";

/// How far the load had come at some moment.
struct load_mark {
  double seconds = 0;  ///< On the GPU's clock.
  double launches = 0;
  std::optional<double> joules;
};

/// Launches in chunks, always one ahead of the chunk that it waits for, so the GPU never idles.
class load_generator {
public:
  load_generator(measurement& subject, double launch_time)
      : m_subject{subject},
        m_calls{static_cast<int64_t>(std::clamp(chunk_seconds / launch_time, 1.0, 10'000.0))} {
    end_of(0).record(subject.state.timed_stream());
    enqueue();
  }

  /// Waits for one more chunk.
  const load_mark& advance() {
    enqueue();
    const event& finished = end_of(m_chunks - 1);
    finished.wait();
    m_mark.seconds += finished.seconds_since(end_of(m_chunks - 2));
    m_mark.launches += static_cast<double>(m_calls);
    m_mark.joules = m_subject.station().monitor().energy();
    return m_mark;
  }

private:
  static constexpr double chunk_seconds = 0.01;

  event& end_of(std::size_t chunk) { return m_ends.at(chunk % m_ends.size()); }

  void enqueue() {
    trial& state = m_subject.state;
    m_subject.repeat(m_calls);
    if (state.is_skipped()) {
      throw state_skipped{};
    }
    check(take_any_error(state), "the benchmark's launch");
    end_of(++m_chunks).record(state.timed_stream());
  }

  measurement& m_subject;
  int64_t m_calls;
  std::array<event, 3> m_ends;
  std::size_t m_chunks = 0;
  load_mark m_mark;
};

/// `steps` are the marks at which NVML's counter had just moved: between them it is stale.
void add_energy(trial& state, const std::vector<load_mark>& steps) {
  constexpr std::size_t fewest_steps = 4;
  if (steps.size() < fewest_steps) {
    state.warn("energy_unavailable", sustained_tag,
               "There is no energy reading: it needs NVML's energy counter, and --sustained of a "
               "second or more.");
    return;
  }
  const load_mark& first = steps.front();
  const load_mark& last = steps.back();
  const double joules = last.joules.value_or(0) - first.joules.value_or(0);
  state.add(make_summary("nv/sustained/energy", "Energy", "energy", "Of the board, per launch",
                         joules / (last.launches - first.launches)));
  state.add(make_summary("nv/sustained/power", "Power", "power", "Of the board, under this load",
                         joules / (last.seconds - first.seconds)));
}

}  // namespace

void measure_sustained(measurement& subject, double launch_time) {
  constexpr double settling_share = 1.0 / 3;
  const double duration = subject.config().sustained;
  if (!subject.is_repeatable()) {
    subject.state.warn("energy_unavailable", sustained_tag,
                       "--sustained needs one timed step, with no prepare step and no timer.");
    return;
  }
  load_generator load{subject, launch_time};
  load_mark settled;
  while (settled.seconds < settling_share * duration) {
    settled = load.advance();
  }
  load_mark now = settled;
  std::vector<load_mark> energy_steps;
  do {
    const std::optional<double> before = now.joules;
    now = load.advance();
    if (before && now.joules && *now.joules != *before) {
      energy_steps.push_back(now);
    }
  } while (now.seconds < duration);
  record_conditions(subject, sustained_tag);
  synchronize_device();
  verify_output(subject);

  subject.state.add(make_summary(
      "nv/sustained/time/gpu/mean", "Sustained", "duration", "Mean of launches under steady load",
      (now.seconds - settled.seconds) / (now.launches - settled.launches)));
  add_energy(subject.state, energy_steps);
}

}  // namespace nvbench::internal
