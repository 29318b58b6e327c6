#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>

#include "fake_cuda/fake_gpu.hpp"

namespace fake_cuda::internal {

enum class memory_kind { device, pinned };

/// One allocation, in zeroed host memory. A large one costs nothing until it is touched.
class block {
public:
  block(std::size_t bytes, memory_kind kind_of_memory, int owning_device);
  ~block();
  block(const block&) = delete;
  block& operator=(const block&) = delete;

  /// Sets a part of this block. Zeroing a large part hands its pages back instead of touching them.
  void fill(void* first, int value, std::size_t count) const;

  const std::size_t size;
  const memory_kind kind;
  const int device;
  char* const data;
};

/// The allocations by address. Queued work shares them, so that it never touches freed memory.
class memory_map {
public:
  void* allocate(std::size_t bytes, memory_kind kind, int device);

  /// The block that holds `address`, or null. Fails if `bytes` from there run past its end.
  std::shared_ptr<block> find(const void* address, std::size_t bytes = 0) const;

  /// Fails unless a pinned (or else a device) block starts at `address`.
  std::shared_ptr<block> remove(const void* address, bool is_pinned);

  void remove_on(int device);

  std::size_t used_bytes(int device) const;

  /// With only the memory fields set.
  resources live() const { return m_live; }

  /// The blocks so far stay usable, but no longer count as live or as used.
  void restart_count();

private:
  struct entry {
    std::shared_ptr<block> memory;
    bool is_counted;
  };

  void count(const entry& counted, int sign);

  std::map<const char*, entry> m_blocks;
  std::map<int, std::size_t> m_used_bytes;
  resources m_live;
};

}  // namespace fake_cuda::internal
