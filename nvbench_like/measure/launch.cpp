#include "nvbench_like/measure/launch.hpp"

namespace nvbench::internal {

region_timer& idle_timer() {
  static struct idle final : region_timer {
    void start() override {}
    void stop() override {}
  } timer;
  return timer;
}

}  // namespace nvbench::internal
