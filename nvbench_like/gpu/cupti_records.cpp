#include "nvbench_like/gpu/cupti_records.hpp"

#include "nvbench_like/gpu/cupti_library.hpp"

#ifdef NVBENCH_HAS_CUPTI

#include <cupti_activity.h>

#include <map>
#include <optional>
#include <string>

#include "nvbench_like/core/type_strings.hpp"

namespace nvbench::internal {
namespace {

/// Keyed by text, as CUPTI may reuse the address of a name once its module is unloaded.
std::string_view lasting_kernel_name(const char* mangled) {
  static auto& names = *new std::map<std::string, std::string, std::less<>>;
  const std::string_view key = mangled != nullptr ? mangled : "unnamed kernel";
  auto found = names.find(key);
  if (found == names.end()) {
    // The name of an extern "C" kernel, such as f, could be mistaken for a mangled type.
    const bool is_mangled = key.substr(0, 2) == "_Z";
    found = names.emplace(key, is_mangled ? demangled(mangled) : std::string{key}).first;
  }
  return found->second;
}

std::string_view traced_copy_name(std::size_t kind) {
  // In the order of CUpti_ActivityMemcpyKind.
  constexpr std::array<std::string_view, 11> names{
      "memcpy",      "memcpy HtoD", "memcpy DtoH", "memcpy HtoA", "memcpy AtoH", "memcpy AtoA",
      "memcpy AtoD", "memcpy DtoA", "memcpy DtoD", "memcpy HtoH", "memcpy PtoP"};
  return names[kind < names.size() ? kind : 0];
}

template <typename Record>
activity timed_activity(const Record& record, activity::type kind, std::string_view name) {
  activity result;
  result.kind = kind;
  result.name = name;
  result.start_ns = record.start;
  result.end_ns = record.end;
  result.device = static_cast<int>(record.deviceId);
  result.stream = record.streamId;
  return result;
}

activity kernel_activity(const CUpti_ActivityKernel9& record) {
  auto result = timed_activity(record, activity::type::kernel, lasting_kernel_name(record.name));
  result.grid = {record.gridX, record.gridY, record.gridZ};
  result.block = {record.blockX, record.blockY, record.blockZ};
  result.registers = record.registersPerThread;
  result.shared_memory = std::int64_t{record.staticSharedMemory} + record.dynamicSharedMemory;
  if (record.isSharedMemoryCarveoutRequested != 0) {
    result.carve_out = record.sharedMemoryCarveoutRequested;
  }
  return result;
}

/// CUPTI writes its newest record types. Those of CUDA 12.0, used here, are prefixes of them.
std::optional<activity> activity_of(const CUpti_Activity* record) {
  switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return kernel_activity(*reinterpret_cast<const CUpti_ActivityKernel9*>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY: {
      const auto& copy = *reinterpret_cast<const CUpti_ActivityMemcpy5*>(record);
      return timed_activity(copy, activity::type::copy, traced_copy_name(copy.copyKind));
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      return timed_activity(*reinterpret_cast<const CUpti_ActivityMemcpyPtoP4*>(record),
                            activity::type::copy,
                            traced_copy_name(CUPTI_ACTIVITY_MEMCPY_KIND_PTOP));
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return timed_activity(*reinterpret_cast<const CUpti_ActivityMemset4*>(record),
                            activity::type::memset, "memset");
    default:
      return std::nullopt;
  }
}

void note_allocation(const CUpti_ActivityMemory3& record, trace& into) {
  if (record.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION) {
    into.allocations_ns.push_back(record.timestamp);
  }
}

}  // namespace

void read_records(std::uint8_t* buffer, std::size_t valid_bytes, trace& into) {
  if (valid_bytes == 0) {
    return;
  }
  const auto next = NVBENCH_CUPTI(cuptiActivityGetNextRecord);
  CUpti_Activity* record = nullptr;
  CUptiResult status = CUPTI_SUCCESS;
  while ((status = next(buffer, valid_bytes, &record)) == CUPTI_SUCCESS) {
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMORY2) {
      note_allocation(*reinterpret_cast<const CUpti_ActivityMemory3*>(record), into);
    }
    const std::optional<activity> found = activity_of(record);
    if (found && (found->start_ns == 0 || found->end_ns < found->start_ns)) {
      into.is_complete = false;
    } else if (found) {
      into.activities.push_back(*found);
    }
  }
  if (status != CUPTI_ERROR_MAX_LIMIT_REACHED) {
    into.is_complete = false;
  }
}

}  // namespace nvbench::internal

#endif
