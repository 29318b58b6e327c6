#pragma once

#include "nvbench_like/measure/event_probe.hpp"

/// Checks for work that events on the timed stream miss. Their rounds give no samples.
///
/// A hold stops only the timed stream. Work on a stream that was not forked from it starts while
/// the host is still launching, and may be over before the start event. No look after a sample can
/// see that, so these rounds hold every stream.
namespace nvbench::internal {

/// Whether the workload must be measured again, over the whole device. Call it once `sampled` has
/// taken its `samples`. It fills in the workload's `checks`, and sets its `escapes` if work had
/// a head start. Where nothing escapes, it plays about one round.
bool may_escape(event_probe& sampled, const sample_set& samples);

/// Whether work surely outlasts the timed stream. Where none does, it plays about one round.
bool outlasts_timed_stream(workload& work);

}  // namespace nvbench::internal
