#include <fmt/format.h>

#include "nvbench_like/report/markdown.hpp"
#include "nvbench_like/report/text.hpp"

namespace nvbench::internal {
namespace {

std::string device_bullets(const device_record& device) {
  constexpr int64_t kibi = 1024;
  constexpr int64_t mega = 1'000'000;
  const std::string peak =
      device.global_memory_bus_bandwidth == 0
          ? "unknown"
          : fmt::format("{} GB/sec", device.global_memory_bus_bandwidth / mega / 1000);
  return fmt::format(
      "* SM Version: {} (PTX Version: {})\n"
      "* Number of SMs: {}\n"
      "* SM Default Clock Rate: {} MHz\n"
      "* Global Memory: {} MiB Total\n"
      "* Global Memory Bus Peak: {} ({}-bit DDR @{}MHz)\n"
      "* Max Shared Memory: {} KiB/SM, {} KiB/Block\n"
      "* L2 Cache Size: {} KiB\n"
      "* Maximum Active Blocks: {}/SM\n"
      "* Maximum Active Threads: {}/SM, {}/Block\n"
      "* Available Registers: {}/SM, {}/Block\n"
      "* ECC Enabled: {}\n",
      device.sm_version, device.ptx_version, device.number_of_sms,
      device.sm_default_clock_rate / mega, device.global_memory_size / kibi / kibi, peak,
      device.global_memory_bus_width, device.global_memory_bus_peak_clock_rate / mega,
      device.shared_memory_per_sm / kibi, device.shared_memory_per_block / kibi,
      device.l2_cache_size / kibi, device.max_blocks_per_sm, device.max_threads_per_sm,
      device.max_threads_per_block, device.registers_per_sm, device.registers_per_block,
      device.ecc_state ? "Yes" : "No");
}

void write_axis_bullets(std::ostream& out, const axis_base& axis) {
  put(out, fmt::format("* {} : {}{}\n", markdown_code(axis.get_name()), type_name(axis.get_type()),
                       axis.is_power_of_two() ? " [pow2]" : ""));
  for (std::size_t i = 0; i < axis.get_size(); ++i) {
    const std::string description = axis.get_description(i);
    put(out, fmt::format("  * {}{}\n", markdown_code(axis.get_input_string(i)),
                         description.empty() ? "" : " (" + markdown_text(description) + ")"));
  }
}

}  // namespace

void write_device_list(std::ostream& out, const std::vector<device_record>& devices) {
  put(out, devices.empty() ? "# Devices\n\nNone.\n\n" : "# Devices\n\n");
  for (const auto& device : devices) {
    put(out, fmt::format("## [{}] {}\n{}\n", device.id, markdown_code(device.name),
                         device_bullets(device)));
  }
}

void write_benchmark_list(std::ostream& out, const std::vector<const benchmark_spec*>& benchmarks,
                          const std::vector<std::size_t>& configurations) {
  put(out, "# Benchmarks\n");
  for (std::size_t i = 0; i < benchmarks.size(); ++i) {
    // Scripts match "configurations", so one of them is plural too.
    put(out, fmt::format("\n## [{}] {} ({} configurations)\n", i,
                         markdown_code(benchmarks[i]->name), configurations.at(i)));
    const auto& axes = benchmarks[i]->axes.get_axes();
    put(out, axes.empty() ? "" : "\n### Axes\n\n");
    for (const auto& axis : axes) {
      write_axis_bullets(out, axis);
    }
  }
}

}  // namespace nvbench::internal
