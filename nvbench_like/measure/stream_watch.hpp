#pragma once

#include <cstdint>

namespace nvbench::internal {

/// Looks, after some rounds, for work that is still running on any stream of any GPU.
class stream_watch {
public:
  /// Whether to look after this round: each of the first, any that follows a find, and then one in
  /// four, with no period.
  bool is_due();
  /// Takes by how many margins the devices stayed busier than when idle. Noise goes either way.
  void add_look(double excess);
  [[nodiscard]] bool has_found_work() const { return m_has_found; }

private:
  std::uint32_t m_random = 1;
  int m_looks = 0;
  int m_finds = 0;
  int m_finds_in_a_row = 0;
  int m_contrary = 0;
  bool m_has_found = false;
};

}  // namespace nvbench::internal
