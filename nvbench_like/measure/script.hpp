#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "nvbench_like/measure/launch.hpp"

namespace nvbench::internal {

/// What one launch works through.
struct work_size {
  std::size_t elements = 0;
  std::size_t bytes = 0;
};

struct step {
  launcher_ref launcher;
  bool is_timed = true;
  std::string name;
  std::optional<work_size> size;
  std::shared_ptr<void> owner;  ///< Keeps the launcher alive, unless the caller does.
};

/// One round: its steps in order, and the checks of what they made.
struct script {
  std::vector<step> steps;
  std::vector<std::function<bool()>> checks;
};

}  // namespace nvbench::internal
