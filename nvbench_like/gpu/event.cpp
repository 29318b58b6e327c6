#include "nvbench_like/gpu/event.hpp"

#include <utility>

#include "nvbench_like/gpu/cuda_error.hpp"

namespace nvbench::internal {

event::event() { check(cudaEventCreate(&m_event), "cudaEventCreate"); }

event::event(event&& other) noexcept : m_event{std::exchange(other.m_event, nullptr)} {}

event& event::operator=(event&& other) noexcept {
  std::swap(m_event, other.m_event);
  return *this;
}

event::~event() {
  if (m_event != nullptr) {
    tolerate(cudaEventDestroy(m_event));
  }
}

void event::record(cudaStream_t stream) {
  check(cudaEventRecord(m_event, stream), "cudaEventRecord");
}

void event::wait() const { check(cudaEventSynchronize(m_event), "the benchmark's GPU work"); }

bool event::has_happened() const {
  const cudaError_t status = cudaEventQuery(m_event);
  if (status == cudaErrorNotReady) {
    return tolerate(status);
  }
  check(status, "cudaEventQuery");
  return true;
}

double event::seconds_since(const event& earlier) const {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, earlier.m_event, m_event), "cudaEventElapsedTime");
  return static_cast<double>(milliseconds) / 1e3;
}

}  // namespace nvbench::internal
