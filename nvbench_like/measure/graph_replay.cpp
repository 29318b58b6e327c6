#include "nvbench_like/measure/graph_replay.hpp"

#include <fmt/format.h>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/gpu/cuda_error.hpp"
#include "nvbench_like/gpu/graph.hpp"
#include "nvbench_like/measure/gpu_probe.hpp"

namespace nvbench::internal {
namespace {

/// A capture freezes the arguments, so there is one graph for each turn of the rotating buffers.
struct graph_launcher {
  std::vector<captured_graph> graphs;

  void operator()(launch& current) const {
    const auto turn = static_cast<std::size_t>(current.get_index()) % graphs.size();
    graphs[turn].launch(current.get_stream());
  }
};

step captured(measurement& subject, step original) {
  constexpr std::size_t most_graphs = 4096;
  trial& state = subject.state;
  if (original.launcher.times_itself || (subject.flags & sync_flag) != 0) {
    throw unavailable_error{"the launcher synchronises or times itself"};
  }
  if (state.rotation > most_graphs) {
    throw unavailable_error{"its rotating buffers have too many combinations"};
  }
  const auto replay = std::make_shared<graph_launcher>();
  for (std::size_t turn = 0; turn < state.rotation; ++turn) {
    replay->graphs.emplace_back(state.timed_stream(), [&] {
      const launch current{state.timed_stream(), static_cast<int64_t>(turn)};
      original.launcher.call(original.launcher.object, current, 1, idle_timer());
      check(take_any_error(state), "the capture");
    });
  }
  original.launcher = {replay.get(), &call_launcher<graph_launcher, false>, false};
  original.owner = replay;
  return original;
}

}  // namespace

void replace_with_graphs(measurement& subject) {
  try {
    std::vector<step> steps;
    for (const step& original : subject.round.steps) {
      steps.push_back(original.is_timed ? captured(subject, original) : original);
    }
    subject.round.steps = std::move(steps);
  } catch (const std::exception& error) {
    take_any_error(subject.state);
    subject.config().graph = false;
    subject.state.warn(
        "graph_unavailable", "",
        fmt::format("No graph could be captured, so plain launches were timed: {}.", error.what()));
  }
}

}  // namespace nvbench::internal
