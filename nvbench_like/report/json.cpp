#include "nvbench_like/report/json.hpp"

#include <fmt/format.h>

#include "nvbench_like/analyse/tags.hpp"
#include "nvbench_like/core/masking.hpp"
#include "nvbench_like/core/recorded_settings.hpp"
#include "nvbench_like/core/version.hpp"
#include "nvbench_like/store/state_codec.hpp"

namespace nvbench::internal {
namespace {

/// Raise it only for a change that an older reader would misread; see docs/result-format.md.
constexpr int additions_format = 1;

void write_version_numbers(json_stream& json, int major, int minor, int patch) {
  json.key("major").integer(major);
  json.key("minor").integer(minor);
  json.key("patch").integer(patch);
  json.key("string").text(fmt::format("{}.{}.{}", major, minor, patch));
}

void write_versions(json_stream& json) {
  json.key("json").object([&] { write_version_numbers(json, 1, 0, 0); });
  json.key("nvbench").object([&] {
    write_version_numbers(json, NVBENCH_VERSION_MAJOR, NVBENCH_VERSION_MINOR,
                          NVBENCH_VERSION_PATCH);
    json.key("git_branch").text("");
    json.key("git_sha").text("");
    json.key("git_version").text("");
    json.key("git_is_dirty").boolean(false);
  });
}

void write_loaded_file(json_stream& json, const loaded_file& file) {
  json.object([&] {
    json.key("path").text(file.path);
    json.key("size").count(file.size);
    json.key("hash").text(file.hash);
    json.key("role").text(file.role);
    json.key("system").boolean(file.system);
    if (file.searched) {
      json.key("searched").boolean(true);
    }
  });
}

void write_run_additions(json_stream& json, const run_info& info, const run_plan& plan) {
  json.key("format").integer(additions_format);
  json.key("version").text(version_text);
  json.key("time").text(info.time);
  json.key("toolkit").text(info.toolkit);
  json.key("driver").text(info.driver);
  json.key("compiler").text(info.compiler);
  json.key("cpu").text(info.cpu);
  json.key("method").text(info.method);
  json.key("build").text(info.is_benchmark_program ? build_fingerprint(info.files) : "");
  json.key("files").list(info.files.size(),
                         [&](std::size_t i) { write_loaded_file(json, info.files[i]); });
  json.key("plan").object([&] {
    json.key("fingerprint").text(hex_text(plan.fingerprint));
    json.key("states").count(plan.total_states);
  });
  if (plan.shard) {
    json.key("shard").object([&] {
      json.key("index").integer(plan.shard->index);
      json.key("count").integer(plan.shard->count);
    });
  }
  json.key("labels").object([&] {
    for (const auto& [name, value] : info.labels) {
      json.key(name).text(value);
    }
  });
}

void write_device(json_stream& json, const device_record& device) {
  json.key("id").integer(device.id);
  json.key("name").text(device.name);
  json.key("sm_version").integer(device.sm_version);
  json.key("ptx_version").integer(device.ptx_version);
  json.key("sm_default_clock_rate").integer(device.sm_default_clock_rate);
  json.key("number_of_sms").integer(device.number_of_sms);
  json.key("max_blocks_per_sm").integer(device.max_blocks_per_sm);
  json.key("max_threads_per_sm").integer(device.max_threads_per_sm);
  json.key("max_threads_per_block").integer(device.max_threads_per_block);
  json.key("registers_per_sm").integer(device.registers_per_sm);
  json.key("registers_per_block").integer(device.registers_per_block);
  json.key("global_memory_size").integer(device.global_memory_size);
  json.key("global_memory_bus_peak_clock_rate").integer(device.global_memory_bus_peak_clock_rate);
  json.key("global_memory_bus_width").integer(device.global_memory_bus_width);
  json.key("global_memory_bus_bandwidth").integer(device.global_memory_bus_bandwidth);
  json.key("l2_cache_size").integer(device.l2_cache_size);
  json.key("shared_memory_per_sm").integer(device.shared_memory_per_sm);
  json.key("shared_memory_per_block").integer(device.shared_memory_per_block);
  json.key("ecc_state").boolean(device.ecc_state);
}

void write_devices(json_stream& json, const std::vector<device_record>& devices) {
  json.key("devices").list_or_null(
      devices.size(), [&](std::size_t i) { json.object([&] { write_device(json, devices[i]); }); });
}

/// Only a run has inactive values; a listing does not.
void write_axis_value(json_stream& json, const axis_base& axis, std::size_t index, bool in_run) {
  json.key("input_string").text(axis.get_input_string(index));
  json.key("description").text(axis.get_description(index));
  const auto value = axis.get_value(index);
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    json.key("value").integer(*integer);
  } else if (const auto* real = std::get_if<float64_t>(&value)) {
    json.key("value").real(*real);
  } else if (axis.get_type() == axis_type::string) {
    json.key("value").text(std::get<std::string>(value));
  }
  if (in_run && (axis.get_type() == axis_type::type || !axis.get_is_active(index))) {
    json.key("is_active").boolean(axis.get_is_active(index));
  }
}

void write_axis(json_stream& json, const axis_base& axis, bool in_run) {
  json.object([&] {
    json.key("name").text(axis.get_name());
    json.key("type").text(type_name(axis.get_type()));
    json.key("flags").text(axis.is_power_of_two() ? "pow2" : "");
    json.key("values").list_or_null(axis.get_size(), [&](std::size_t i) {
      json.object([&] { write_axis_value(json, axis, i, in_run); });
    });
  });
}

summary sidecar_summary(std::string tag, const char* name, const char* hint, std::string filename,
                        std::size_t size) {
  summary item{std::move(tag)};
  item.set_string("name", name);
  item.set_string("description", "One little-endian float32 for each sample, in time order");
  item.set_string("hint", hint);
  item.set_string("hide", "Not a column");
  item.set_string("filename", std::move(filename));
  item.set_int64("size", static_cast<int64_t>(size));
  return item;
}

/// Stores the state's samples and clocks, and adds the summaries that name their files.
void attach_sidecars(state_result& outcome, const sidecar_writer& store) {
  if (!outcome.samples.empty()) {
    outcome.summaries.push_back(
        sidecar_summary(own_tag("json/bin:" + group_tag(outcome.times.at(0).key) + "/sample_times"),
                        "Samples Times File", "file/sample_times",
                        store(sample_times_suffix, outcome.samples), outcome.samples.size()));
  }
  if (!outcome.clocks.empty()) {
    outcome.summaries.push_back(
        sidecar_summary(own_tag("json/freqs-bin:" + group_tag({time_kind::cold}) + "/sample_freqs"),
                        "Samples Frequencies File", "file/sample_freqs",
                        store(sample_clocks_suffix, outcome.clocks), outcome.clocks.size()));
  }
}

void write_benchmark(json_stream& json, const run_record& run, std::size_t index,
                     const sidecar_writer& sidecars) {
  const planned_benchmark& benchmark = run.plan.benchmarks[index];
  const benchmark_spec& spec = benchmark.spec;
  const auto& axes = spec.axes.get_axes();
  json.key("name").text(spec.name);
  json.key("index").count(index);
  write_json_settings(json, spec.settings);
  json.key("is_cpu_only").boolean(spec.is_cpu_only);
  json.key("options").object([&] {
    for (const auto& option : spec.options) {
      json.key(option.name).text(recorded_value("--" + option.name, option.value));
    }
  });
  json.key("settings").object([&] {
    for (const auto& [name, value] : settings_that_matter(spec.settings)) {
      json.key(name).text(exact_text(value));
    }
  });
  json.key("devices").list_or_null(spec.devices ? spec.devices->size() : 0,
                                   [&](std::size_t i) { json.integer((*spec.devices)[i]); });
  json.key("axes").list_or_null(axes.size(),
                                [&](std::size_t i) { write_axis(json, axes[i], true); });
  if (spec.baseline) {
    json.key("baseline").object([&] {
      json.key("axis").text(spec.baseline->axis);
      json.key("value").text(spec.baseline->value);
    });
  }
  if (!spec.zips.empty()) {
    json.key("zips").list(spec.zips.size(), [&](std::size_t zip) {
      json.list(spec.zips[zip].size(), [&](std::size_t i) { json.text(spec.zips[zip][i]); });
    });
  }
  json.key("states").list_or_null(benchmark.last_job - benchmark.first_job, [&](std::size_t i) {
    state_result outcome = run.result_of(benchmark.first_job + i);
    if (sidecars) {
      attach_sidecars(outcome, sidecars);
    }
    outcome.samples = thinned(outcome.samples);
    outcome.clocks.clear();
    json.object([&] { write_state(json, spec, run.plan.jobs[benchmark.first_job + i], outcome); });
  });
}

}  // namespace

void write_json(std::ostream& out, const run_record& run, const sidecar_writer& sidecars,
                json_stream::layout style) {
  json_stream json{out, style};
  const auto& argv = run.info.argv;
  json.object([&] {
    json.key("meta").object([&] {
      json.key("argv").list_or_null(argv.size(), [&](std::size_t i) { json.text(argv[i]); });
      json.key("version").object([&] { write_versions(json); });
      json.key("nvbench_like").object([&] { write_run_additions(json, run.info, run.plan); });
    });
    write_devices(json, run.info.devices);
    json.key("benchmarks").list_or_null(run.plan.benchmarks.size(), [&](std::size_t i) {
      json.object([&] { write_benchmark(json, run, i, sidecars); });
    });
  });
}

void write_benchmark_list_json(std::ostream& out,
                               const std::vector<const benchmark_spec*>& benchmarks) {
  json_stream json{out};
  json.object([&] {
    json.key("benchmarks").list_or_null(benchmarks.size(), [&](std::size_t index) {
      const auto& axes = benchmarks[index]->axes.get_axes();
      json.object([&] {
        json.key("name").text(benchmarks[index]->name);
        json.key("index").count(index);
        json.key("axes").list(axes.size(),
                              [&](std::size_t i) { write_axis(json, axes[i], false); });
      });
    });
  });
}

void write_device_list_json(std::ostream& out, const std::vector<device_record>& devices) {
  json_stream json{out};
  json.object([&] { write_devices(json, devices); });
}

}  // namespace nvbench::internal
