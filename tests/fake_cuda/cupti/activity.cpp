// CUPTI's subscription and Activity API.

#include <cupti_callbacks.h>

#include <new>
#include <utility>

#include "fake_cuda/cupti/state.hpp"

namespace fake_cuda::cupti {
namespace {

/// Real timestamps count from 1970, which is too much for a double to hold to the nanosecond.
constexpr std::uint64_t epoch_ns = 1'700'000'000'000'000'001;

/// Longer than any record type, as those of a newer CUPTI would be.
constexpr std::size_t record_stride = 320;

CUpti_ActivityKind kind_of(const state& cupti, const activity& work) {
  if (work.kind == activity_kind::allocation) {
    return CUPTI_ACTIVITY_KIND_MEMORY2;
  }
  if (work.kind == activity_kind::copy) {
    const bool is_peer = cupti.has_peer_copies && work.direction == cudaMemcpyDeviceToDevice;
    return is_peer ? CUPTI_ACTIVITY_KIND_MEMCPY2 : CUPTI_ACTIVITY_KIND_MEMCPY;
  }
  return work.kind == activity_kind::kernel ? CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL
                                            : CUPTI_ACTIVITY_KIND_MEMSET;
}

std::uint8_t copy_kind_of(cudaMemcpyKind direction) {
  switch (direction) {
    case cudaMemcpyHostToDevice:
      return CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
    case cudaMemcpyDeviceToHost:
      return CUPTI_ACTIVITY_MEMCPY_KIND_DTOH;
    case cudaMemcpyDeviceToDevice:
      return CUPTI_ACTIVITY_MEMCPY_KIND_DTOD;
    default:
      return CUPTI_ACTIVITY_MEMCPY_KIND_HTOH;
  }
}

template <typename Record>
Record& start_record(std::uint8_t* place, const traced_activity& traced) {
  auto& record = *new (place) Record{};
  record.kind = traced.kind;
  record.start = traced.work.start_ns;
  record.end = traced.work.end_ns;
  record.deviceId = traced.work.device;
  record.streamId = traced.work.stream;
  return record;
}

void write_record(std::uint8_t* place, const traced_activity& traced) {
  const activity& work = traced.work;
  if (traced.kind == CUPTI_ACTIVITY_KIND_MEMORY2) {
    auto& memory = *new (place) CUpti_ActivityMemory3{};
    memory.kind = traced.kind;
    memory.memoryOperationType = CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION;
    memory.timestamp = work.start_ns;
  } else if (traced.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    start_record<CUpti_ActivityMemset4>(place, traced);
  } else if (traced.kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    start_record<CUpti_ActivityMemcpyPtoP4>(place, traced);
  } else if (traced.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    start_record<CUpti_ActivityMemcpy5>(place, traced).copyKind = copy_kind_of(work.direction);
  } else {
    auto& kernel = start_record<CUpti_ActivityKernel9>(place, traced);
    kernel.name = work.name;
    kernel.gridX = work.grid.x;
    kernel.gridY = work.grid.y;
    kernel.gridZ = work.grid.z;
    kernel.blockX = work.block.x;
    kernel.blockY = work.block.y;
    kernel.blockZ = work.block.z;
    kernel.registersPerThread = work.registers;
    kernel.dynamicSharedMemory = static_cast<std::int32_t>(work.dynamic_shared_bytes);
  }
}

/// Hands over the pending records, newest first, in as many buffers as they need.
void deliver(state& cupti) {
  while (!cupti.pending.empty()) {
    std::uint8_t* buffer = nullptr;
    std::size_t size = 0;
    std::size_t most_records = 0;
    cupti.request_buffer(&buffer, &size, &most_records);
    if (buffer == nullptr || size < record_stride) {
      cupti.dropped += std::exchange(cupti.pending, {}).size();
      return;
    }
    std::size_t used = 0;
    for (; !cupti.pending.empty() && used + record_stride <= size; used += record_stride) {
      write_record(buffer + used, cupti.pending.back());
      cupti.pending.pop_back();
    }
    cupti.complete_buffer(nullptr, 0, buffer, size, used);
  }
}

CUptiResult switch_kind(const char* function, CUpti_ActivityKind kind, bool is_on) {
  std::chrono::nanoseconds cost{0};
  const CUptiResult result = serve(function, [&](state& cupti) {
    if (is_on) {
      cupti.enabled.insert(kind);
      cost = cupti.tracing_cost;
    } else {
      cupti.enabled.erase(kind);
    }
    return CUPTI_SUCCESS;
  });
  if (result == CUPTI_SUCCESS && kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    set_tracing_cost(cost);
  }
  return result;
}

}  // namespace

void record(state& cupti, activity work) {
  const CUpti_ActivityKind kind = kind_of(cupti, work);
  if (cupti.enabled.count(kind) == 0) {
    return;
  }
  if (cupti.drops.strikes()) {
    ++cupti.dropped;
    return;
  }
  for (std::uint64_t* time : {&work.start_ns, &work.end_ns}) {
    *time = static_cast<std::uint64_t>(cupti.tick_rate * static_cast<double>(*time));
  }
  const bool is_blank = cupti.blanks.strikes();
  work.start_ns = is_blank ? 0 : work.start_ns + epoch_ns;
  work.end_ns = is_blank ? 0 : work.end_ns + epoch_ns;
  cupti.pending.push_back({kind, work});
}

}  // namespace fake_cuda::cupti

using namespace fake_cuda::cupti;

CUptiResult cuptiGetVersion(std::uint32_t* version) {
  *version = CUPTI_API_VERSION;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult, const char** text) {
  *text = "a fake refusal";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc, void*) {
  const bool has_driver = fake_cuda::current_driver() == fake_cuda::driver_state::ready;
  return serve(__func__, [&](state& cupti) {
    if (!has_driver) {
      return CUPTI_ERROR_NOT_INITIALIZED;
    }
    if (std::exchange(cupti.is_subscribed, true)) {
      return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    }
    *handle = reinterpret_cast<CUpti_SubscriberHandle>(&cupti);
    return CUPTI_SUCCESS;
  });
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle) {
  return serve(__func__, [&](state& cupti) {
    if (handle != reinterpret_cast<CUpti_SubscriberHandle>(&cupti)) {
      return CUPTI_ERROR_INVALID_PARAMETER;
    }
    cupti.is_subscribed = false;
    return CUPTI_SUCCESS;
  });
}

CUptiResult cuptiGetTimestamp(std::uint64_t* now) {
  *now = fake_cuda::device_statuses().front().now_ns + epoch_ns;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize() {
  return serve(__func__, [](state& cupti) {
    cupti.request_buffer = nullptr;
    cupti.complete_buffer = nullptr;
    return CUPTI_SUCCESS;
  });
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  return serve(__func__, [&](state& cupti) {
    cupti.request_buffer = request;
    cupti.complete_buffer = complete;
    return CUPTI_SUCCESS;
  });
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  return switch_kind(__func__, kind, true);
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  return switch_kind(__func__, kind, false);
}

CUptiResult cuptiActivityFlushAll(std::uint32_t) {
  return serve(__func__, [](state& cupti) {
    if (cupti.request_buffer == nullptr) {
      return CUPTI_ERROR_INVALID_OPERATION;
    }
    deliver(cupti);
    return CUPTI_SUCCESS;
  });
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, std::uint32_t, std::size_t* dropped) {
  return serve(__func__, [&](state& cupti) {
    *dropped = std::exchange(cupti.dropped, 0);
    return CUPTI_SUCCESS;
  });
}

// It is called back from within a flush, and so takes no lock.
CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t valid_bytes,
                                       CUpti_Activity** record) {
  const std::size_t offset =
      *record == nullptr ? 0 : reinterpret_cast<std::uint8_t*>(*record) - buffer + record_stride;
  if (offset >= valid_bytes) {
    return CUPTI_ERROR_MAX_LIMIT_REACHED;
  }
  *record = reinterpret_cast<CUpti_Activity*>(buffer + offset);
  return CUPTI_SUCCESS;
}
