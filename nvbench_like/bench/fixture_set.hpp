#pragma once

#include <memory>
#include <string>
#include <vector>

#include "nvbench_like/bench/fixture.hpp"

namespace nvbench::internal {

/// Owns the objects of the registered fixtures during a run.
class fixture_set {
public:
  fixture_set() = default;
  ~fixture_set();
  fixture_set(const fixture_set&) = delete;
  fixture_set& operator=(const fixture_set&) = delete;

  /// Builds the eager fixtures that a state on `device` has and that were not tried yet. The device
  /// is current, or `no_device`. Returns why some of them failed, now or earlier.
  std::vector<std::string> enter(int device);

  /// The slot's object for the device that was entered, built now if it was not tried yet. Throws
  /// if that failed, now or earlier.
  void* reach(const fixture_slot& slot);

private:
  struct built {
    const fixture_slot* slot;
    int device;
    std::shared_ptr<void> object;
    std::string failure;
  };

  [[nodiscard]] const built* find(const fixture_slot& slot) const;
  /// Points each fixture at its object for `device`, if it has one.
  void point_at(int device);

  std::vector<built> m_built;
  std::vector<const fixture_slot*> m_building;
  int m_device = 0;
  bool m_is_ending = false;
};

}  // namespace nvbench::internal
