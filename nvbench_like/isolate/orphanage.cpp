#include "nvbench_like/isolate/orphanage.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <iterator>
#include <string>

namespace nvbench::internal {
namespace {

std::vector<pid_t> living_children() {
  while (waitpid(-1, nullptr, WNOHANG) > 0) {
  }
  std::ifstream list{"/proc/self/task/" + std::to_string(getpid()) + "/children"};
  return {std::istream_iterator<pid_t>{list}, std::istream_iterator<pid_t>{}};
}

}  // namespace

orphanage::orphanage() : m_earlier_children{living_children()} { prctl(PR_SET_CHILD_SUBREAPER, 1); }

std::vector<pid_t> orphanage::orphans(bool spares_daemons) const {
  std::vector<pid_t> found;
  for (const pid_t child : living_children()) {
    if (std::count(m_earlier_children.begin(), m_earlier_children.end(), child) == 0 &&
        (!spares_daemons || getsid(child) == getsid(0))) {
      found.push_back(child);
    }
  }
  return found;
}

void orphanage::end(bool spares_daemons) const {
  // Each death brings the next generation. One that is stuck in the kernel is given up on.
  constexpr int most_looks = 400;
  for (int look = 0; look < most_looks; ++look) {
    const std::vector<pid_t> left = orphans(spares_daemons);
    if (left.empty()) {
      return;
    }
    for (const pid_t orphan : left) {
      kill(orphan, SIGKILL);
    }
    usleep(5'000);
  }
}

void orphanage::end_gently() const {
  constexpr int looks_in_a_second = 100;
  for (int look = 0; look < looks_in_a_second && !orphans(true).empty(); ++look) {
    usleep(10'000);
  }
  end(true);
}

}  // namespace nvbench::internal
