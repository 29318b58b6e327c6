#include "fake_cuda/kernel_model.hpp"

#include "fake_cuda/runtime/runtime.hpp"

namespace fake_cuda {

using internal::locked_runtime;

kernel_model& kernel_model::takes(seconds time) {
  return takes([time](const kernel_run&) { return time; });
}

kernel_model& kernel_model::takes(std::function<seconds(const kernel_run&)> time) {
  const locked_runtime lock;
  m_behaviour->time = std::move(time);
  return *this;
}

kernel_model& kernel_model::set_body(argument_binder body) {
  const locked_runtime lock;
  m_behaviour->body = std::move(body);
  return *this;
}

kernel_model& kernel_model::noise(double deviation) {
  const locked_runtime lock;
  m_behaviour->noise = deviation;
  return *this;
}

kernel_model& kernel_model::outliers(double share, double mean_excess) {
  const locked_runtime lock;
  m_behaviour->outliers = {share, mean_excess};
  return *this;
}

kernel_model& kernel_model::registers(int count) {
  const locked_runtime lock;
  m_behaviour->registers = count;
  return *this;
}

kernel_model& kernel_model::never_ends() {
  const locked_runtime lock;
  m_behaviour->never_ends = true;
  return *this;
}

kernel_model& kernel_model::is_refused(cudaError_t error) {
  const locked_runtime lock;
  m_behaviour->refusal = error;
  return *this;
}

kernel_model& kernel_model::faults(cudaError_t error, std::int64_t good_runs) {
  const locked_runtime lock;
  m_behaviour->fault = error;
  m_behaviour->good_runs = good_runs;
  return *this;
}

std::int64_t kernel_model::launches() const {
  const locked_runtime lock;
  return m_behaviour->launches;
}

}  // namespace fake_cuda
