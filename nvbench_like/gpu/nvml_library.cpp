#include "nvbench_like/gpu/nvml_library.hpp"

#include <fmt/format.h>

#include "nvbench_like/core/version.hpp"
#include "nvbench_like/gpu/shared_library.hpp"

namespace nvbench::internal::nvml {
namespace {

const shared_library& library() {
  static const shared_library loaded{{"libnvidia-ml.so.1"}};
  return loaded;
}

/// Starting takes long, so NVML stays up until the process ends.
std::string start() {
#ifdef NVBENCH_HAS_NVML
  auto* initialize = library().find<status()>("nvmlInit_v2");
  if (initialize == nullptr) {
    return fmt::format(
        "NVML could not be loaded ({}). Install the NVIDIA driver; in a container, add 'utility' "
        "to NVIDIA_DRIVER_CAPABILITIES.",
        library().failure());
  }
  const status code = initialize();
  return code == success
             ? ""
             : fmt::format("NVML did not start ({}). Check that nvidia-smi works.", describe(code));
#else
  return "This build has no NVML. Configure it with -DNVBench_ENABLE_NVML=ON.";
#endif
}

}  // namespace

const std::string& failure() {
  static const std::string reason = start();
  return reason;
}

untyped_function* find(const char* name) {
  return failure().empty() ? library().find<untyped_function>(name) : nullptr;
}

std::string describe(status code) {
  auto* text = library().find<const char*(status)>("nvmlErrorString");
  return fmt::format("{}, code {}", text == nullptr ? "an error" : text(code), code);
}

void* find_instance(const std::string& uuid) {
  void* handle = nullptr;
  if (call("nvmlDeviceGetHandleByUUID", ("GPU-" + uuid).c_str(), &handle) != success &&
      call("nvmlDeviceGetHandleByUUID", ("MIG-" + uuid).c_str(), &handle) != success) {
    return nullptr;
  }
  return handle;
}

void* find_device(const std::string& uuid) {
  void* handle = find_instance(uuid);
  if (handle == nullptr) {
    return nullptr;
  }
  void* parent = nullptr;
  const status code = call("nvmlDeviceGetDeviceHandleFromMigDeviceHandle", handle, &parent);
  return code == success ? parent : handle;
}

}  // namespace nvbench::internal::nvml
