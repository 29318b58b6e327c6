#include "fake_cuda/nvml/fake_nvml.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>

#include "fake_cuda/observer.hpp"

namespace fake_cuda {
namespace {

enum status {
  success = 0,
  invalid_argument = 2,
  not_supported = 3,
  no_permission = 4,
  not_found = 6,
  too_small = 7
};

/// A counter that shows the energy used up to its last step.
struct energy_meter {
  static constexpr std::uint64_t step_ns = 100'000'000;

  std::uint64_t last_ns = 0;
  double last_joules = 0;
  double shown_joules = 0;

  double read(std::uint64_t now_ns, double joules) {
    if (const std::uint64_t edge_ns = now_ns / step_ns * step_ns; edge_ns > last_ns) {
      const double share = static_cast<double>(edge_ns - last_ns) / (now_ns - last_ns);
      shown_joules = last_joules + share * (joules - last_joules);
    }
    last_ns = now_ns;
    last_joules = joules;
    return shown_joules;
  }
};

struct nvml_state {
  std::optional<unsigned> sm_megahertz;
  std::optional<unsigned> memory_megahertz;
  unsigned celsius = 40;
  std::optional<unsigned long long> reasons;
  std::array<std::vector<unsigned>, 3> processes{{{0}, {}, {}}};
  double busy_watts = 400;
  double idle_watts = 100;
  bool is_mig = false;
  std::map<std::string, int> refusals;
  std::map<const void*, energy_meter> meters;
  std::vector<std::string> commands;
};

std::mutex mutex;
nvml_state nvml;

/// A device's handle is the address of its element in one of these.
std::array<char, 64> gpu_handles;
std::array<char, 64> mig_handles;

template <typename Change>
void change(Change apply) {
  const std::lock_guard lock{mutex};
  apply();
}

void reset() {
  change([] { nvml = {}; });
}

const subscription watching{{nullptr, reset}};

std::optional<std::size_t> index_in(const std::array<char, 64>& handles, const void* handle) {
  for (std::size_t index = 0; index < handles.size(); ++index) {
    if (&handles[index] == handle) {
      return index;
    }
  }
  return std::nullopt;
}

template <typename Body>
int serve(const char* function, Body body) {
  const std::lock_guard lock{mutex};
  const auto refusal = nvml.refusals.find(function);
  return refusal == nvml.refusals.end() ? body() : refusal->second;
}

template <typename Body>
int serve_gpu(const char* function, const void* handle, Body body) {
  const std::vector<device_status> devices = device_statuses();
  const auto index = index_in(gpu_handles, handle);
  return serve(function, [&] { return index ? body(devices.at(*index)) : not_supported; });
}

int command(const char* function, const void* handle, const std::string& text) {
  return serve_gpu(function, handle, [&](const device_status&) {
    nvml.commands.push_back(std::to_string(*index_in(gpu_handles, handle)) + ": " + text);
    return success;
  });
}

int read_reasons(const char* function, const void* handle, unsigned long long* bits) {
  return serve_gpu(function, handle, [&](const device_status& gpu) {
    *bits = nvml.reasons.value_or(gpu.speed < 1 ? 0x4 : 0);
    return success;
  });
}

int list_processes(const char* function, std::size_t list, const void* handle, unsigned* count,
                   void* entries) {
  using entry = std::array<unsigned, 6>;
  return serve(function, [&] {
    if (!index_in(nvml.is_mig ? mig_handles : gpu_handles, handle)) {
      return no_permission;
    }
    const std::vector<unsigned>& ids = nvml.processes.at(list);
    const bool fits = *count >= ids.size();
    *count = static_cast<unsigned>(ids.size());
    for (std::size_t i = 0; fits && i < ids.size(); ++i) {
      std::memcpy(static_cast<entry*>(entries) + i, entry{ids[i]}.data(), sizeof(entry));
    }
    return fits ? success : too_small;
  });
}

}  // namespace

fake_nvml::fake_nvml() { reset(); }

fake_nvml& fake_nvml::clocks(unsigned sm_megahertz, unsigned memory_megahertz) {
  change([&] { nvml.sm_megahertz = sm_megahertz, nvml.memory_megahertz = memory_megahertz; });
  return *this;
}

fake_nvml& fake_nvml::temperature(unsigned celsius) {
  change([&] { nvml.celsius = celsius; });
  return *this;
}

fake_nvml& fake_nvml::throttle_reasons(unsigned long long bits) {
  change([&] { nvml.reasons = bits; });
  return *this;
}

fake_nvml& fake_nvml::processes(unsigned count) {
  return processes(std::vector<unsigned>(count, 0), {}, {});
}

fake_nvml& fake_nvml::processes(std::vector<unsigned> compute, std::vector<unsigned> graphics,
                                std::vector<unsigned> mps) {
  change([&] { nvml.processes = {compute, graphics, mps}; });
  return *this;
}

fake_nvml& fake_nvml::power(double busy_watts, double idle_watts) {
  change([&] { nvml.busy_watts = busy_watts, nvml.idle_watts = idle_watts; });
  return *this;
}

fake_nvml& fake_nvml::mig() {
  change([] { nvml.is_mig = true; });
  return *this;
}

fake_nvml& fake_nvml::refuse(const std::string& function, int code) {
  change([&] { nvml.refusals[function] = code; });
  return *this;
}

std::vector<std::string> fake_nvml::commands() const {
  const std::lock_guard lock{mutex};
  return nvml.commands;
}

extern "C" {

int nvmlInit_v2() {
  return serve(__func__, [] { return success; });
}

const char* nvmlErrorString(int) { return "a fake refusal"; }

int nvmlDeviceGetHandleByUUID(const char* uuid, void** handle) {
  const std::vector<device_status> devices = device_statuses();
  return serve(__func__, [&] {
    for (std::size_t index = 0; index < devices.size(); ++index) {
      if (uuid == (nvml.is_mig ? "MIG" : "GPU") + devices[index].uuid_text.substr(3)) {
        *handle = &(nvml.is_mig ? mig_handles : gpu_handles).at(index);
        return success;
      }
    }
    return not_found;
  });
}

int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(void* instance, void** handle) {
  return serve(__func__, [&] {
    const auto index = index_in(mig_handles, instance);
    *handle = index ? &gpu_handles.at(*index) : nullptr;
    return index ? success : invalid_argument;
  });
}

int nvmlDeviceGetClockInfo(void* handle, int type, unsigned* megahertz) {
  return serve_gpu(__func__, handle, [&](const device_status& gpu) {
    *megahertz = type == 1 ? nvml.sm_megahertz.value_or(gpu.model.clock_khz * gpu.speed / 1000)
                           : nvml.memory_megahertz.value_or(gpu.model.memory_clock_khz / 1000);
    return type == 1 || type == 2 ? success : invalid_argument;
  });
}

int nvmlDeviceGetMaxClockInfo(void* handle, int type, unsigned* megahertz) {
  return serve_gpu(__func__, handle, [&](const device_status& gpu) {
    *megahertz = gpu.model.clock_khz / 1000;
    return type == 1 ? success : invalid_argument;
  });
}

int nvmlDeviceGetTemperature(void* handle, int sensor, unsigned* celsius) {
  return serve_gpu(__func__, handle, [&](const device_status&) {
    *celsius = nvml.celsius;
    return sensor == 0 ? success : invalid_argument;
  });
}

int nvmlDeviceGetCurrentClocksEventReasons(void* handle, unsigned long long* bits) {
  return read_reasons(__func__, handle, bits);
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* handle, unsigned long long* bits) {
  return read_reasons(__func__, handle, bits);
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* handle, unsigned* count, void* entries) {
  return list_processes(__func__, 0, handle, count, entries);
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(void* handle, unsigned* count, void* entries) {
  return list_processes(__func__, 1, handle, count, entries);
}

int nvmlDeviceGetMPSComputeRunningProcesses_v3(void* handle, unsigned* count, void* entries) {
  return list_processes(__func__, 2, handle, count, entries);
}

int nvmlDeviceGetTotalEnergyConsumption(void* handle, unsigned long long* millijoules) {
  return serve_gpu(__func__, handle, [&](const device_status& gpu) {
    const double joules =
        1e-9 * (nvml.idle_watts * (gpu.now_ns - gpu.busy_ns) + nvml.busy_watts * gpu.busy_ns);
    const double shown = nvml.meters[handle].read(gpu.now_ns, joules);
    *millijoules = static_cast<unsigned long long>(std::llround(1000 * shown));
    return success;
  });
}

int nvmlDeviceSetPersistenceMode(void* handle, int mode) {
  return command(__func__, handle, "persistence " + std::to_string(mode));
}

int nvmlDeviceSetGpuLockedClocks(void* handle, unsigned lowest, unsigned highest) {
  const auto text = [](unsigned limit) {
    return limit == 0xffffff01 ? "tdp" : std::to_string(limit);
  };
  return command(__func__, handle, "lock " + text(lowest) + " " + text(highest));
}

int nvmlDeviceResetGpuLockedClocks(void* handle) { return command(__func__, handle, "unlock"); }

}  // extern "C"

}  // namespace fake_cuda
