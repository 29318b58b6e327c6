#pragma once

#include <cupti_activity.h>
#include <cupti_version.h>
#if CUPTI_API_VERSION >= 130100
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#endif

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "fake_cuda/cupti/fake_cupti.hpp"
#include "fake_cuda/observer.hpp"

namespace fake_cuda::cupti {

/// Lets `good` events pass, then strikes `count` of them.
struct fault {
  std::int64_t good = 0;
  std::int64_t count = 0;

  bool strikes() { return good-- <= 0 && count-- > 0; }
};

struct refusal {
  CUptiResult error;
  fault when;
};

/// What the device did while a range was open.
struct range_work {
  double nanoseconds = 0;
  double blocks = 0;
  double bytes_read = 0;
  double bytes_written = 0;
};

struct traced_activity {
  CUpti_ActivityKind kind;
  activity work;
};

struct state {
  // Set by the test.
  std::map<std::string, refusal> refusals;
  fault drops;
  fault blanks;
  std::chrono::nanoseconds tracing_cost{0};
  double tick_rate = 1;
  bool has_peer_copies = false;
  std::string chip = "GH100";
  profiling_obstacle obstacle = profiling_obstacle::none;
  bool drops_ranges = false;
  bool never_finishes = false;
  bool crashes_when_listing = false;

  std::map<std::string, std::int64_t> calls;
  bool is_subscribed = false;

  // Tracing.
  CUpti_BuffersCallbackRequestFunc request_buffer = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete_buffer = nullptr;
  std::set<CUpti_ActivityKind> enabled;
  std::vector<traced_activity> pending;
  std::size_t dropped = 0;

  // Counters.
  bool is_profiler_initialized = false;
  int live_objects = 0;
  range_work work;  ///< Since the last range was pushed.
};

/// The state, for as long as this lives. Do not use the fake runtime meanwhile.
class locked_state {
public:
  locked_state();
  state* operator->() const { return m_state; }
  state& operator*() const { return *m_state; }

private:
  std::unique_lock<std::mutex> m_lock;
  state* m_state;
};

/// Counts a call, and runs `body` on the locked state unless the test has it refused.
template <typename Body>
CUptiResult serve(const char* function, Body body) {
  const locked_state cupti;
  ++cupti->calls[function];
  const auto found = cupti->refusals.find(function);
  if (found != cupti->refusals.end() && found->second.when.strikes()) {
    return found->second.error;
  }
  return body(*cupti);
}

/// The size of a block in CUDA 13.0. Five have grown since, and the fake refuses their new sizes.
template <typename Params>
std::size_t known_size(const Params* /*block*/) {
  return sizeof(Params);
}

#if CUPTI_API_VERSION >= 130100
#define FAKE_CUPTI_ENDS_AT(type, last)                           \
  inline std::size_t known_size(const type* block) {             \
    return offsetof(type, last) + sizeof(decltype(block->last)); \
  }
FAKE_CUPTI_ENDS_AT(CUpti_Profiler_DeviceSupported_Params, api)
FAKE_CUPTI_ENDS_AT(CUpti_Profiler_GetCounterAvailability_Params, pCounterAvailabilityImage)
FAKE_CUPTI_ENDS_AT(CUpti_Profiler_Host_GetMetricProperties_Params, metricType)
FAKE_CUPTI_ENDS_AT(CUpti_Profiler_Host_Initialize_Params, pHostObject)
FAKE_CUPTI_ENDS_AT(CUpti_RangeProfiler_Enable_Params, pRangeProfilerObject)
#endif

/// The same as above for a function with a parameter block, which must state its size.
template <typename Params, typename Body>
CUptiResult serve(const char* function, const Params* params, Body body) {
  return serve(function, [&](state& cupti) {
    const bool is_sized =
        params->structSize <= known_size(params) && params->structSize + 8 > known_size(params);
    return is_sized && params->pPriv == nullptr ? body(cupti) : CUPTI_ERROR_INVALID_PARAMETER;
  });
}

/// Keeps a record of `work` if its kind is traced.
void record(state& cupti, activity work);

}  // namespace fake_cuda::cupti
