#pragma once

#include "nvbench_like/measure/sampler.hpp"

namespace nvbench::internal {

/// Without a hold, a time includes the host's work, so events cannot show an empty launcher. This
/// marks `unheld` as void if further rounds, which give no samples, show one.
void mark_void_if_only_host_work(workload& work, sample_set& unheld);

}  // namespace nvbench::internal
