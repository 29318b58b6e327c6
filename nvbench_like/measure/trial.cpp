#include "nvbench_like/measure/trial.hpp"

#include <algorithm>
#include <utility>

namespace nvbench::internal {

void trial::skip(std::string reason) {
  outcome.status = state_status::skipped;
  outcome.reason = std::move(reason);
}

void trial::warn(std::string_view kind, std::string_view metric, std::string message) {
  const auto repeats = [&](const warning& earlier) {
    return earlier.kind == kind && earlier.metric == metric && earlier.message == message;
  };
  if (std::none_of(outcome.warnings.begin(), outcome.warnings.end(), repeats)) {
    outcome.warnings.push_back({std::string{kind}, std::string{metric}, std::move(message)});
  }
}

cuda_stream& trial::timed_stream() {
  if (!stream) {
    stream.emplace(device);
  }
  return *stream;
}

launch trial::start_rounds(int64_t count) {
  if (watch.stop_signal != 0) {
    throw run_interrupted{};
  }
  static const cuda_stream no_stream = make_cuda_stream_view(nullptr);
  return launch{stream ? *stream : no_stream, std::exchange(rounds, rounds + count)};
}

}  // namespace nvbench::internal
