#include "nvbench_like/measure/stream_watch.hpp"

#include <algorithm>

namespace nvbench::internal {

bool stream_watch::is_due() {
  constexpr int first_looks = 16;
  m_random = m_random * 1'664'525U + 1'013'904'223U;
  return !m_has_found && (m_looks < first_looks || m_finds_in_a_row > 0 || m_random >> 30U == 0);
}

void stream_watch::add_look(double excess) {
  // A busy host delays either of a look's two readings, but seldom the same one again and again.
  constexpr int enough_in_a_row = 5;
  constexpr int fewest_finds = 8;
  ++m_looks;
  m_finds += excess > 1 ? 1 : 0;
  m_contrary += excess < -1 ? 1 : 0;
  m_finds_in_a_row = excess > 1 ? m_finds_in_a_row + 1 : 0;
  m_has_found = m_finds_in_a_row == enough_in_a_row ||
                m_finds >= std::max(fewest_finds + 4 * m_contrary, m_looks / 50);
}

}  // namespace nvbench::internal
