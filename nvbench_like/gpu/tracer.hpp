#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace nvbench::internal {

/// One kernel, copy or memset that the device ran.
struct activity {
  enum class type { kernel, copy, memset };
  type kind = type::kernel;
  /// Demangled, or such as "memcpy HtoD". The text lives as long as the process.
  std::string_view name;
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  int device = 0;
  std::uint32_t stream = 0;
  std::array<int, 3> grid{};
  std::array<int, 3> block{};
  int registers = 0;
  std::int64_t shared_memory = 0;  ///< Static and dynamic, per block.
  int carve_out = -1;              ///< The percentage asked for as shared memory, if any.
};

struct trace {
  std::vector<activity> activities;           ///< By start time.
  std::vector<std::uint64_t> allocations_ns;  ///< When CUDA allocated memory.
  bool is_complete = true;  ///< False if a record was dropped or has no timestamps.
};

/// Records what all streams do, through CUPTI's Activity API, for as long as it lives. There is
/// at most one at a time, and only once a device has been found.
class tracer {
public:
  /// Throws unavailable_error, with the remedy, if CUPTI cannot be loaded or refuses.
  tracer();
  ~tracer();
  tracer(const tracer&) = delete;
  tracer& operator=(const tracer&) = delete;

  /// What has finished since the last call. Synchronise the device first.
  trace take();
  /// By the clock of the records.
  [[nodiscard]] static std::uint64_t now_ns();

private:
  class session;
  std::unique_ptr<session> m_session;
};

}  // namespace nvbench::internal
