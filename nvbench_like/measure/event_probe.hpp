#pragma once

#include <optional>

#include "nvbench_like/measure/gpu_probe.hpp"
#include "nvbench_like/measure/stream_watch.hpp"

namespace nvbench::internal {

/// Times each region between two events, behind a hold if the `exec` is held.
class event_probe : public gpu_probe {
public:
  using gpu_probe::gpu_probe;

  /// Discards a round whose hold had to be forced open. Throttled rounds are discarded too, until
  /// the budget for pauses is spent.
  round_outcome judge(const reading& round) override;
  /// Warns if any round so far was throttled.
  void report_throttling(time_kind kind) const;
  /// Plays more rounds, which give no sample, until `watch` has decided or its time is over.
  void look_until_decided();

  /// If set, it is told of work that outlasts the timed stream.
  std::optional<stream_watch> watch;

protected:
  void open_region(bool is_fresh) override;
  void close_region(reading& round, double launcher_time) override;
  void abandon_region() noexcept override;
  /// Decides how to go on after a forced hold.
  virtual round_outcome give_way();
  /// Starts the region on a stream that is idle.
  void start_timing();
  /// Ends the region, waits for the timed stream, and returns the seconds that it added to `round`.
  double stop_timing(reading& round);
  /// Closes the round's looks, and returns whether one of its holds had to be forced open.
  bool end_round();
  [[nodiscard]] double host_seconds_in_region() const { return host_seconds_since(m_opened); }
  [[nodiscard]] bool is_held() const { return m_is_held; }

  /// Whether the hold must keep every stream back. Where the driver cannot, there is no hold.
  bool m_holds_all_streams = false;

private:
  round_outcome judge_clock(double sm_clock);
  /// Whether a low clock is the one that the GPU is set to.
  bool is_chosen(double sm_clock);

  int64_t m_opened = 0;
  bool m_is_held = false;
  bool m_was_forced = false;
  bool m_has_held = false;
  int m_forced_rounds = 0;

  int64_t m_rounds = 0;
  int64_t m_throttled_kept = 0;
  int64_t m_throttled_dropped = 0;
  int m_drops_in_a_row = 0;
  double m_unhindered_clock = 0;  ///< NVML's clock at the last drop, if it saw no throttling.
  double m_pause = 0;
  double m_paused = 0;        ///< Spent on dropped rounds and their pauses.
  double m_lowest_clock = 0;  ///< As a share of the default.
};

}  // namespace nvbench::internal
