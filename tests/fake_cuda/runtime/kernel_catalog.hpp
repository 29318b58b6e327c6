#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "fake_cuda/kernel_model.hpp"
#include "fake_cuda/runtime/settings.hpp"

namespace fake_cuda {

/// What the kernels of one name do, and how often they have done it.
struct kernel_behaviour {
  std::function<seconds(const kernel_run&)> time;
  argument_binder body;
  std::optional<double> noise;
  std::optional<internal::outlier_model> outliers;
  int registers = 32;
  bool never_ends = false;
  cudaError_t refusal = cudaSuccess;
  cudaError_t fault = cudaSuccess;
  std::int64_t good_runs = 0;

  std::int64_t launches = 0;
  std::int64_t runs = 0;
};

namespace internal {

constexpr int max_threads_per_block = 1024;
constexpr int default_shared_bytes = 48 << 10;

/// The kernels that the runtime knows by name.
enum class kernel_role { plain, sleep_kernel, hold_stream, read_clocks, evict_l2 };

/// One `__global__` function.
struct kernel_function {
  std::string mangled_name;
  std::string name;
  kernel_role role;
  kernel_behaviour* behaviour;
  int architecture;  ///< The first that it was compiled for: 75 is sm_75.
};

/// The program's kernels. Its references last as long as the process.
class kernel_catalog {
public:
  void add(const void* host_stub, const std::string& mangled_name, int architecture);
  const kernel_function& function(const void* host_stub) const;
  kernel_behaviour& behaviour(const std::string& name) { return m_behaviours[name]; }
  void reset();

private:
  std::deque<kernel_function> m_functions;
  std::unordered_map<const void*, kernel_function*> m_by_stub;
  std::map<std::string, kernel_behaviour> m_behaviours;
};

}  // namespace internal
}  // namespace fake_cuda
