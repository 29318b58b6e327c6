#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "fake_cuda/observer.hpp"
#include "fake_cuda/runtime/kernel_catalog.hpp"

namespace fake_cuda::internal {

struct capture;
struct stream;

/// A place in a stream, reached once `count` of its operations have finished.
struct ticket {
  std::shared_ptr<stream> on;
  std::uint64_t count = 0;

  bool is_reached() const;
};

/// A place in a capture: for each stream id, how many of its nodes come before.
struct capture_point {
  std::shared_ptr<capture> session;
  std::map<std::uint32_t, std::size_t> nodes_before;
};

struct event {
  int device = 0;
  bool has_timing = true;
  ticket recorded;  ///< On no stream until the first record.
  capture_point captured;
  nanoseconds time{0};
  double phase = 0;  ///< Where in a timer step it fell, from 0 to 1.
};

/// The arguments of hold_stream.
struct hold_flags {
  volatile std::int32_t* release;
  volatile std::int32_t* timed_out;
  seconds timeout;
};

/// Anything that a stream or a graph can hold. An empty one only keeps order.
struct operation {
  std::optional<activity> trace;  ///< For a kernel, copy or memset.
  const kernel_function* kernel = nullptr;
  std::optional<seconds> time;     ///< Of a kernel that the runtime knows by name.
  std::optional<hold_flags> hold;  ///< Until it is released.
  std::shared_ptr<event> records;
  std::function<void(nanoseconds end)> effect;
  nanoseconds fixed_cost{0};
  std::vector<ticket> after;  ///< Besides the operation before it in the stream.
  bool fills_queue = true;    ///< A graph takes one place, however many nodes it has.

  bool has_started = false;
  nanoseconds start{0};
  nanoseconds end{0};
  cudaError_t fault = cudaSuccess;
};

struct graph {
  int device = 0;
  std::vector<operation> nodes;  ///< In the order of capture, which is also that of replay.
};

enum class stream_kind { legacy, blocking, non_blocking };

struct stream {
  int device = 0;
  std::uint32_t id = 0;
  stream_kind kind = stream_kind::blocking;
  cudaAccessPolicyWindow access_window{};
  capture_point captured;

  std::deque<operation> queue;
  std::uint64_t finished = 0;
  int places_filled = 0;

  std::uint64_t queued() const { return finished + queue.size(); }
};

inline bool ticket::is_reached() const { return !on || on->finished >= count; }

}  // namespace fake_cuda::internal
