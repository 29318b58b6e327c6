#include <algorithm>

#include "fake_cuda/api/entry.hpp"
#include "fake_cuda/runtime/capture.hpp"
#include "fake_cuda/runtime/submission.hpp"

using namespace fake_cuda::internal;

namespace {

/// Whether the stream that began a capture has waited for every node of it.
bool is_joined(const stream& origin) {
  std::size_t joined = 0;
  for (const auto& of_stream : origin.captured.nodes_before) {
    joined += of_stream.second;
  }
  return joined == origin.captured.session->nodes.size();
}

cudaError_t outcome_of(const runtime& cuda, const stream& origin) {
  const auto& session = *origin.captured.session;
  if (session.mode != cudaStreamCaptureModeRelaxed && session.thread != cuda.this_thread().id) {
    return cudaErrorStreamCaptureWrongThread;
  }
  if (session.is_invalid) {
    return cudaErrorStreamCaptureInvalidated;
  }
  return is_joined(origin) ? cudaSuccess : cudaErrorStreamCaptureUnjoined;
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  return enter({__func__, needs::health, handle}, [&](runtime& cuda) {
    const auto origin = cuda.stream_at(handle);
    require(origin->kind != stream_kind::legacy, cudaErrorStreamCaptureUnsupported);
    require(!origin->captured.session, cudaErrorIllegalState);
    origin->captured.session =
        std::make_shared<capture>(capture{mode, cuda.this_thread().id, {origin}, {}});
    cuda.captures.push_back(origin->captured.session);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* captured) {
  return enter({__func__, needs::health, handle}, [&](runtime& cuda) {
    output(captured) = nullptr;
    const auto origin = cuda.stream_at(handle);
    const auto session = origin->captured.session;
    require(session != nullptr, cudaErrorIllegalState);
    if (session->streams.front() != origin) {
      spoil(*session, cudaErrorStreamCaptureUnmatched);
    }
    const auto outcome = outcome_of(cuda, *origin);
    auto made = std::make_shared<graph>(graph{origin->device, std::move(session->nodes)});
    close_capture(cuda, session);
    require(outcome == cudaSuccess, outcome);
    *captured = cuda.graphs.add(std::move(made));
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, cudaStreamCaptureStatus* status) {
  return enter({__func__, needs::health, handle}, [&](runtime& cuda) {
    const auto target = cuda.stream_at(handle);
    require(implied_capture(cuda, *target) == nullptr, cudaErrorStreamCaptureImplicit);
    output(status) = cudaStreamCaptureStatusNone;
    if (const auto& session = target->captured.session) {
      *status =
          session->is_invalid ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
    }
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t handle, cudaGraphNode_t* nodes, std::size_t* count) {
  return enter({__func__}, [&](runtime& cuda) {
    require(handle != nullptr && count != nullptr);
    const auto listed = cuda.graphs.at(handle);
    auto& all = listed->nodes;
    for (std::size_t i = 0; nodes != nullptr && i < *count; ++i) {
      nodes[i] = i < all.size() ? reinterpret_cast<cudaGraphNode_t>(&all[i]) : nullptr;
    }
    *count = nodes != nullptr ? std::min(*count, all.size()) : all.size();
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t handle,
                                 unsigned long long /*flags*/) {
  return enter({__func__}, [&](runtime& cuda) {
    require(executable != nullptr && handle != nullptr);
    *executable = cuda.executable_graphs.add(std::make_shared<graph>(*cuda.graphs.at(handle)));
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t handle) {
  return enter({__func__, needs::health, handle}, [&](runtime& cuda) {
    cuda.executable_graphs.at(executable);
    submit(cuda, cuda.stream_at(handle), operation{});
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t handle) {
  return enter({__func__, needs::health, handle}, [&](runtime& cuda) {
    submit(cuda, cuda.stream_at(handle), *cuda.executable_graphs.at(executable));
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return enter({__func__, needs::driver}, [&](runtime& cuda) {
    require(executable != nullptr);
    cuda.executable_graphs.remove(executable);
    cuda.require_health();
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t handle) {
  return enter({__func__, needs::driver}, [&](runtime& cuda) {
    require(handle != nullptr);
    cuda.graphs.remove(handle);
    cuda.require_health();
  });
}
