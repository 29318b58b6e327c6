#include "nvbench_like/measure/stream_watch.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nvbench::internal {

bool stream_watch::region::long_finds_may_recur() const {
  constexpr int longest_period = 50;
  return long_finds > long_contrary && looks < longest_period * (long_finds + 1);
}

bool stream_watch::region::long_finds_recur() const {
  constexpr int fewest_finds = 6;
  return long_finds_may_recur() && long_finds >= fewest_finds + 4 * long_contrary;
}

void stream_watch::add_look(const look& latest, double time) {
  const auto [excess, margin] = latest;
  const double long_margin = std::max({margin, 100e-6, time / 4});
  constexpr int enough_in_a_row = 5;
  constexpr int fewest_finds = 8;
  m_regions.resize(std::max(m_regions.size(), m_next_region + 1));
  region& seen = m_regions[m_next_region++];
  ++seen.looks;
  seen.finds += excess > margin ? 1 : 0;
  seen.contrary += excess < -margin ? 1 : 0;
  seen.long_finds += excess > long_margin ? 1 : 0;
  seen.long_contrary += excess < -long_margin ? 1 : 0;
  seen.finds_in_a_row = excess > margin ? seen.finds_in_a_row + 1 : 0;
  m_suspects = m_suspects || seen.finds_in_a_row >= enough_in_a_row || seen.long_finds_recur() ||
               seen.finds >= std::max(fewest_finds + 4 * seen.contrary, seen.looks / 50);
}

void stream_watch::end_round() {
  constexpr int first_rounds = 16;
  m_rounds += m_is_due ? 1 : 0;
  m_next_region = 0;
  m_random = m_random * 1'664'525U + 1'013'904'223U;
  m_is_due = m_looks_always || m_suspects || m_rounds < first_rounds || found_last_time() ||
             has_long_finds() || m_random >> 30U == 0;
}

std::int64_t stream_watch::looks() const {
  return std::accumulate(m_regions.begin(), m_regions.end(), std::int64_t{0},
                         [](std::int64_t sum, const region& seen) { return sum + seen.looks; });
}

std::int64_t stream_watch::finds() const {
  return std::accumulate(m_regions.begin(), m_regions.end(), std::int64_t{0},
                         [](std::int64_t sum, const region& seen) { return sum + seen.finds; });
}

bool stream_watch::found_last_time() const {
  return std::any_of(m_regions.begin(), m_regions.end(),
                     [](const region& seen) { return seen.finds_in_a_row > 0; });
}

bool stream_watch::has_long_finds() const {
  return std::any_of(m_regions.begin(), m_regions.end(),
                     [](const region& seen) { return seen.long_finds_may_recur(); });
}

bool stream_watch::is_sure_of_work() const {
  constexpr double standard_deviations = 5;
  return std::any_of(m_regions.begin(), m_regions.end(), [&](const region& seen) {
    const double by_chance = false_find_share * static_cast<double>(seen.looks);
    const double spread = std::sqrt(by_chance * (1 - false_find_share));
    return seen.long_finds_recur() || static_cast<double>(seen.finds - 2 * seen.contrary) >
                                          1 + by_chance + standard_deviations * spread;
  });
}

bool stream_watch::is_undecided() const {
  constexpr int most_rounds = 400;
  const auto exceeds_chance = [&](const region& seen) {
    return static_cast<double>(seen.finds - seen.contrary) >
           false_find_share * static_cast<double>(seen.looks);
  };
  return m_rounds < most_rounds && !is_sure_of_work() &&
         (has_long_finds() || std::any_of(m_regions.begin(), m_regions.end(), exceeds_chance));
}

}  // namespace nvbench::internal
