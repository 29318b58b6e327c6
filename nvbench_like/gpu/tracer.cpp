#include "nvbench_like/gpu/tracer.hpp"

#include "nvbench_like/gpu/cupti_library.hpp"

#ifndef NVBENCH_HAS_CUPTI

namespace nvbench::internal {

class tracer::session {};
tracer::tracer() { refuse_as_not_built(); }
tracer::~tracer() = default;
trace tracer::take() { refuse_as_not_built(); }
std::uint64_t tracer::now_ns() { refuse_as_not_built(); }

}  // namespace nvbench::internal

#else

#include <cuda_runtime_api.h>
#include <cupti_activity.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <tuple>
#include <utility>

#include "nvbench_like/gpu/cupti_records.hpp"

namespace nvbench::internal {
namespace {

/// CUPTI zeroes a buffer after each flush, during the next launch. So they are small, with room
/// for about 1,200 kernels, and it asks for more when it needs them.
constexpr std::size_t record_buffer_bytes = 256 << 10;

/// MEMCPY2 is a copy between devices. The nodes of a graph give the same records as other work.
constexpr std::array traced_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                  CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET,
                                  CUPTI_ACTIVITY_KIND_MEMORY2};

/// Where CUPTI's callbacks, which run on any thread, leave what they read.
struct trace_inbox {
  std::mutex mutex;
  trace received;
  std::uint8_t* spare_buffer = nullptr;

  /// Never destroyed, as CUPTI may hand back a buffer while the process exits.
  static trace_inbox& get() {
    static auto& inbox = *new trace_inbox;
    return inbox;
  }

  trace empty() {
    const std::lock_guard lock{mutex};
    return std::exchange(received, {});
  }
};

void CUPTIAPI lend_record_buffer(std::uint8_t** buffer, std::size_t* size,
                                 std::size_t* most_records) {
  trace_inbox& inbox = trace_inbox::get();
  const std::lock_guard lock{inbox.mutex};
  *buffer = std::exchange(inbox.spare_buffer, nullptr);
  if (*buffer == nullptr) {
    *buffer = static_cast<std::uint8_t*>(std::malloc(record_buffer_bytes));
  }
  *size = *buffer == nullptr ? 0 : record_buffer_bytes;
  *most_records = 0;
}

void CUPTIAPI receive_record_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t,
                                    std::size_t valid_bytes) {
  trace_inbox& inbox = trace_inbox::get();
  const std::lock_guard lock{inbox.mutex};
  try {
    read_records(buffer, valid_bytes, inbox.received);
  } catch (const std::exception&) {  // It must not unwind through CUPTI.
    inbox.received.is_complete = false;
  }
  std::free(std::exchange(inbox.spare_buffer, buffer));
}

/// A CUPTI that stays attached makes every later CUDA call over a microsecond slower, even with
/// nothing enabled. Before CUDA 12.6, detaching it crashes programs that use graphs.
constexpr bool detaches = CUDART_VERSION >= 12060;

}  // namespace

/// Turns tracing off again, also after a start that failed half way.
class tracer::session {
public:
  ~session() {
    if (detaches) {
      cudaDeviceSynchronize();
    }
    flush();
    for (const CUpti_ActivityKind kind : traced_kinds) {
      m_disable(kind);
    }
    flush();
    m_subscription.reset();
    if (detaches) {
      m_finalize();
    }
  }

  /// Forced, or one unfinished record would hold back its whole buffer until a later sample.
  CUptiResult flush() const { return m_flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); }

private:
  std::optional<cupti_subscription> m_subscription{std::in_place};
  decltype(&cuptiActivityFlushAll) m_flush = NVBENCH_CUPTI(cuptiActivityFlushAll);
  decltype(&cuptiActivityDisable) m_disable = NVBENCH_CUPTI(cuptiActivityDisable);
  decltype(&cuptiFinalize) m_finalize = NVBENCH_CUPTI(cuptiFinalize);
};

tracer::tracer() : m_session{std::make_unique<session>()} {
  NVBENCH_CUPTI_CALL(cuptiActivityRegisterCallbacks, lend_record_buffer, receive_record_buffer);
  for (const CUpti_ActivityKind kind : traced_kinds) {
    NVBENCH_CUPTI_CALL(cuptiActivityEnable, kind);
  }
  take();  // What an earlier tracer left behind, and its drops.
}

tracer::~tracer() = default;

std::uint64_t tracer::now_ns() {
  std::uint64_t now = 0;
  NVBENCH_CUPTI_CALL(cuptiGetTimestamp, &now);
  return now;
}

trace tracer::take() {
  check_cupti(m_session->flush(), "cuptiActivityFlushAll");
  std::size_t dropped = 0;
  NVBENCH_CUPTI_CALL(cuptiActivityGetNumDroppedRecords, nullptr, 0, &dropped);
  trace result = trace_inbox::get().empty();
  result.is_complete = result.is_complete && dropped == 0;
  std::sort(result.activities.begin(), result.activities.end(),
            [](const activity& a, const activity& b) {
              return std::tie(a.start_ns, a.end_ns) < std::tie(b.start_ns, b.end_ns);
            });
  return result;
}

}  // namespace nvbench::internal

#endif
