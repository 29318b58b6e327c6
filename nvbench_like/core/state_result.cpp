#include "nvbench_like/core/state_result.hpp"

#include <algorithm>

#include "nvbench_like/core/limits.hpp"

namespace nvbench::internal {

std::string_view status_name(state_status status) {
  constexpr std::array<std::string_view, 6> names{"ok",      "skipped",   "failed",
                                                  "crashed", "timed_out", "not_run"};
  return names.at(static_cast<std::size_t>(status));
}

bool is_failure(state_status status) {
  return status == state_status::failed || status == state_status::crashed ||
         status == state_status::timed_out;
}

void state_result::warn(std::string_view kind, std::string_view metric, std::string message) {
  const auto repeats = [&](const warning& earlier) {
    return earlier.kind == kind && earlier.metric == metric && earlier.message == message;
  };
  if (std::none_of(warnings.begin(), warnings.end(), repeats)) {
    warnings.push_back({std::string{kind}, std::string{metric}, std::move(message)});
  }
}

state_result unmeasured(const settings& planned, state_status status, std::string reason) {
  state_result outcome;
  outcome.status = status;
  outcome.reason = std::move(reason);
  outcome.settings = planned;
  return outcome;
}

std::vector<float> thinned(const std::vector<float>& samples) {
  std::vector<float> kept(std::min(samples.size(), limits::plotted_samples));
  for (std::size_t i = 0; i < kept.size(); ++i) {
    kept[i] = samples[i * samples.size() / kept.size()];
  }
  return kept;
}

}  // namespace nvbench::internal
