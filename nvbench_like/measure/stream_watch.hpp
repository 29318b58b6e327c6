#pragma once

#include <cstdint>
#include <vector>

namespace nvbench::internal {

/// What one look after a timed region saw, in seconds.
struct look {
  double excess = 0;  ///< How long work went on. Only noise makes it negative.
  double margin = 0;  ///< A smaller excess is no find.
};

/// Counts the timed regions after which work outlasted the timed stream, on any stream of any GPU.
/// A look is noisy, because a busy host delays it, so no single one decides anything. Each region
/// of a round is judged alone, so that the false finds of many phases do not add up.
///
/// A short find must be frequent to stand out from false ones. A long find needs only to recur,
/// because a delay of that length is rare, and hits the look's second wait as often as its first.
class stream_watch {
public:
  /// By default it looks in each of the first rounds, after any find, and otherwise in a random one
  /// of four.
  explicit stream_watch(bool looks_always = false) : m_looks_always{looks_always} {}

  /// Whether to look after each timed region of this round.
  [[nodiscard]] bool is_due() const { return m_is_due; }
  /// Takes the next region's look, and the time of that region.
  void add_look(const look& latest, double time);
  void end_round();

  [[nodiscard]] std::int64_t rounds_looked_at() const { return m_rounds; }
  /// These two are sums over the regions.
  [[nodiscard]] std::int64_t looks() const;
  [[nodiscard]] std::int64_t finds() const;
  [[nodiscard]] bool found_last_time() const;
  /// Whether long finds have been seen, and may yet turn out to recur.
  [[nodiscard]] bool has_long_finds() const;
  /// Whether there is reason to measure again. It errs on the side of suspicion.
  [[nodiscard]] bool suspects_work() const { return m_suspects; }
  /// Whether there are far more finds than false ones could explain.
  [[nodiscard]] bool is_sure_of_work() const;
  /// Whether more looks could still make it sure.
  [[nodiscard]] bool is_undecided() const;

  /// The share of looks that may find work where none escapes: a tenth, and some room.
  double false_find_share = 0.125;

private:
  struct region {
    std::int64_t looks = 0;
    std::int64_t finds = 0;
    std::int64_t contrary = 0;  ///< Looks whose second wait was the longer. Only noise does that.
    std::int64_t long_finds = 0;
    std::int64_t long_contrary = 0;
    int finds_in_a_row = 0;

    [[nodiscard]] bool long_finds_may_recur() const;
    [[nodiscard]] bool long_finds_recur() const;
  };

  bool m_looks_always;
  bool m_is_due = true;
  bool m_suspects = false;
  std::uint32_t m_random = 1;
  std::int64_t m_rounds = 0;
  std::vector<region> m_regions;
  std::size_t m_next_region = 0;
};

}  // namespace nvbench::internal
