#include "nvbench_like/report/json_state.hpp"

namespace nvbench::internal {
namespace {

void write_as_text(json_stream& json, const named_values::value_type& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    json.text(*text);
  } else {
    json.text(exact_text(value));
  }
}

void write_item(json_stream& json, const named_values::entry& item) {
  json.object([&] {
    json.key("name").text(item.first);
    json.key("type").text(type_name(item.second));
    write_as_text(json.key("value"), item.second);
  });
}

/// Whether the summary's entry of that name is a member of its own, and no part of its `data`.
bool is_member(std::string_view name) {
  return name == "name" || name == "description" || name == "hint" || name == "hide";
}

/// `data` is scratch space, which saves an allocation for each summary.
void write_summary(json_stream& json, const summary& item,
                   std::vector<const named_values::entry*>& data) {
  data.clear();
  json.object([&] {
    json.key("tag").text(item.get_tag());
    for (const auto& entry : item) {
      if (is_member(entry.first)) {
        write_as_text(json.key(entry.first), entry.second);
      } else {
        data.push_back(&entry);
      }
    }
    if (!data.empty()) {
      json.key("data").list(data.size(), [&](std::size_t i) { write_item(json, *data[i]); });
    }
  });
}

void write_warning(json_stream& json, const warning& item) {
  json.object([&] {
    json.key("kind").text(item.kind);
    json.key("metric").text(item.metric);
    json.key("message").text(item.message);
  });
}

void write_kernel(json_stream& json, const kernel_row& kernel) {
  json.object([&] {
    json.key("name").text(kernel.name);
    json.key("kind").text(kernel.kind);
    json.key("count").real(kernel.count);
    json.key("time").real(kernel.time);
    json.key("grid").numbers(kernel.grid);
    json.key("block").numbers(kernel.block);
    json.key("registers").integer(kernel.registers);
    json.key("shared_memory").integer(kernel.shared_memory);
  });
}

void write_state_additions(json_stream& json, const job& task, const result& outcome,
                           bool is_on_host) {
  json.key("id").text(hex_text(task.id));
  json.key("index").integer(task.index);
  json.key("status").text(status_name(outcome.status));
  json.key("timer").text(is_on_host ? std::string_view{} : outcome.settings.timer);
  json.key("cache").text(is_on_host ? "" : cache_mode(outcome.settings));
  json.key("graph").boolean(!is_on_host && outcome.settings.graph);
  json.key("stopping_criterion").text(outcome.settings.stopping_criterion);
  json.key("warnings").list(outcome.warnings.size(), [&](std::size_t i) {
    write_warning(json, outcome.warnings[i]);
  });
  json.key("samples").numbers(thinned(outcome.samples));
  if (!outcome.kernels.empty()) {
    json.key("kernels").list(outcome.kernels.size(),
                             [&](std::size_t i) { write_kernel(json, outcome.kernels[i]); });
  }
}

}  // namespace

void write_json_settings(json_stream& json, const settings& values) {
  json.key("min_samples").integer(values.min_samples);
  json.key("cold_warmup_runs").integer(values.cold_warmup_runs);
  json.key("cold_max_warmup_walltime").real(values.cold_max_warmup_walltime);
  json.key("batch_target_time").real(values.batch_target_time);
  json.key("skip_time").real(values.skip_time);
  json.key("timeout").real(values.timeout);
}

void write_json_state(json_stream& json, const benchmark_spec& spec, const job& task,
                      const result& outcome) {
  const axes_metadata& axes = spec.axes;
  const named_values values = axis_values(axes, task.point);
  std::vector<const named_values::entry*> scratch;
  json.object([&] {
    json.key("name").text(state_name(axes, task));
    write_json_settings(json, outcome.settings);
    json.key("device").integer(task.device);
    json.key("type_config_index").count(type_config_index(axes, task.point));
    json.key("axis_values").list_or_null(values.get_size(), [&](std::size_t i) {
      write_item(json, values.begin()[static_cast<std::ptrdiff_t>(i)]);
    });
    json.key("summaries").list_or_null(outcome.summaries.size(), [&](std::size_t i) {
      write_summary(json, outcome.summaries[i], scratch);
    });
    json.key("is_skipped").boolean(outcome.status != state_status::ok);
    if (outcome.status != state_status::ok) {
      json.key("skip_reason").text(outcome.reason);
    }
    write_state_additions(json, task, outcome, spec.is_cpu_only);
  });
}

}  // namespace nvbench::internal
