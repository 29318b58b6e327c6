#pragma once

#include <sys/types.h>

#include <vector>

namespace nvbench::internal {

/// Makes this process the parent of whatever its workers leave behind. A process group would not
/// do: only one can read the terminal and get its Ctrl-C.
class orphanage {
public:
  orphanage();

  /// Kills them, and what they started. Call it while there is no worker.
  void end_all() const { end(false); }
  /// The same after a moment for them to finish, but not for those that made a session of their
  /// own in order to stay.
  void end_gently() const;

private:
  [[nodiscard]] std::vector<pid_t> orphans(bool spares_daemons) const;
  void end(bool spares_daemons) const;

  std::vector<pid_t> m_earlier_children;  ///< Such as the `tee` of `bench > >(tee log)`.
};

}  // namespace nvbench::internal
