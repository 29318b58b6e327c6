#pragma once

#include <memory>

namespace nvbench::internal {

template <typename T>
void delete_as(void* object) {
  delete static_cast<T*>(object);
}

/// Owns an object without its type. Every T shares one instantiation of `shared_ptr`, which keeps
/// a file of many benchmarks quick to compile.
template <typename T>
std::shared_ptr<void> own_erased(T* object) {
  return {static_cast<void*>(object), &delete_as<T>};
}

}  // namespace nvbench::internal
