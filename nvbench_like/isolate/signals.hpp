#pragma once

#include <atomic>
#include <csignal>
#include <utility>
#include <vector>

namespace nvbench::internal {

/// While it lives, SIGINT, SIGTERM and SIGHUP only store their number in `received`, and a closed
/// pipe or a file size limit is a write error instead of the end of the process. A forked child
/// is treated as it would have been without this.
///
/// Another of those three, two seconds or more after the first, ends the process. A quicker one is
/// taken for the same request: `timeout` signals a process and then its group.
class stop_signals {
public:
  explicit stop_signals(std::atomic<int>& received);
  ~stop_signals();
  stop_signals(const stop_signals&) = delete;
  stop_signals& operator=(const stop_signals&) = delete;

  /// Puts the earlier handlers back. It is safe between fork and exec.
  void restore() const;

private:
  void replace(int number, void (*handler)(int, siginfo_t*, void*));

  std::vector<std::pair<int, struct sigaction>> m_earlier;
};

/// Ends the process by SIGINT if a `stop_signals` has held back a terminal's Ctrl-C. A shell stops
/// its loop or script only for a command that ends that way, and gives it the same code, 130.
void pass_on_ctrl_c();

/// Keeps the three signals from this process, also after an exec.
void block_stop_signals();

}  // namespace nvbench::internal
