#include "nvbench_like/run/journal_entry.hpp"

#include <algorithm>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/core/setting_fields.hpp"
#include "nvbench_like/run/journal_json.hpp"
#include "nvbench_like/run/journal_lines.hpp"
#include "nvbench_like/run/packed_numbers.hpp"

namespace nvbench::internal {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(warning, kind, metric, message)

namespace {

using nlohmann::json;

constexpr std::string_view criterion_key = "stopping_criterion";
constexpr std::string_view packed_key = R"(,"packed":")";

/// Removes from `text` what comes before the next space or quote, and that character.
std::string_view take_field(std::string_view& text) {
  const std::string_view field = text.substr(0, std::min(text.find(' '), text.find('"')));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

json encode_kernels(const std::vector<kernel_row>& kernels) {
  json rows = json::array();
  for (const kernel_row& row : kernels) {
    rows.push_back(json::array({row.name, row.kind, encode_value(row.count), encode_value(row.time),
                                row.grid, row.block, row.registers, row.shared_memory}));
  }
  return rows;
}

kernel_row decode_kernel(const json& row) {
  const auto real = [](const json& value) {
    return value.is_array() ? std::get<float64_t>(decode_value(value)) : value.get<float64_t>();
  };
  return {row.at(0).get<std::string>(),
          row.at(1).get<std::string>(),
          real(row.at(2)),
          real(row.at(3)),
          row.at(4).get<std::array<int, 3>>(),
          row.at(5).get<std::array<int, 3>>(),
          row.at(6).get<int>(),
          row.at(7).get<int64_t>()};
}

json changed_settings(const settings& actual, const settings& planned) {
  json changed = json::object();
  for (const setting_field& field : setting_fields()) {
    if (const auto value = field.get(actual); value != field.get(planned)) {
      changed[std::string{field.key}] = encode_value(value);
    }
  }
  if (actual.stopping_criterion != planned.stopping_criterion) {
    changed[std::string{criterion_key}] = actual.stopping_criterion;
  }
  return changed;
}

template <typename T>
void put_unless_empty(json& object, const char* key, const T& value) {
  if (!value.empty()) {
    object[key] = value;
  }
}

/// Null, which has no items, if it is absent.
const json& member(const json& object, const char* key) {
  static const json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

state_status status_named(const json& name) {
  for (const auto status : {state_status::ok, state_status::skipped, state_status::failed,
                            state_status::crashed, state_status::timed_out}) {
    if (name.get_ref<const std::string&>() == status_name(status)) {
      return status;
    }
  }
  return state_status::not_run;
}

}  // namespace

std::string entry_line(std::size_t job, std::uint64_t layout, const result& outcome,
                       const settings& planned) {
  json object;
  object["job"] = job;
  object["status"] = status_name(outcome.status);
  if (!outcome.summaries.empty()) {
    object["layout"] = layout;
  }
  packed_values values;
  for (const summary& item : outcome.summaries) {
    if (const auto* value = find_value(item, "value")) {
      values.add(*value);
    }
  }
  put_unless_empty(object, "texts", values.texts);
  put_unless_empty(object, "settings", changed_settings(outcome.settings, planned));
  put_unless_empty(object, "reason", outcome.reason);
  put_unless_empty(object, "warnings", outcome.warnings);
  put_unless_empty(object, "kernels", encode_kernels(outcome.kernels));
  std::string line = open_line_of(object);
  line.append(packed_key).append(values.numbers) += ' ';
  line.append(pack_floats(outcome.samples)) += ' ';
  line.append(pack_floats(outcome.clocks)) += '"';
  return sealed(std::move(line));
}

std::optional<journal_entry> parse_entry(std::string_view line) {
  // Most of a line is packed, and is kept from the JSON parser, which is slow.
  const std::size_t end = line.find(packed_key);
  if (end == std::string_view::npos) {
    return std::nullopt;
  }
  std::string_view packed = line.substr(end + packed_key.size());
  return read_object(std::string{line.substr(0, end)} + '}', [&](const json& object) {
    journal_entry entry;
    result& outcome = entry.outcome;
    object.at("job").get_to(entry.job);
    outcome.status = status_named(object.at("status"));
    outcome.reason = object.value("reason", "");
    const packed_values values{std::string{take_field(packed)},
                               object.value("texts", std::vector<std::string>{})};
    entry.values = values.unpack();
    outcome.samples = unpack_floats(take_field(packed));
    outcome.clocks = unpack_floats(take_field(packed));
    if (const json& layout = member(object, "layout"); !layout.is_null()) {
      entry.layout = layout.get<std::uint64_t>();
    }
    for (const json& item : member(object, "warnings")) {
      outcome.warnings.push_back(item.get<warning>());
    }
    for (const json& row : member(object, "kernels")) {
      outcome.kernels.push_back(decode_kernel(row));
    }
    for (const auto& item : member(object, "settings").items()) {
      entry.changed_settings.set_value(item.key(), decode_value(item.value()));
    }
    return entry;
  });
}

result assemble(journal_entry entry, const std::vector<summary>& layout, const settings& planned) {
  result outcome = std::move(entry.outcome);
  outcome.settings = planned;
  for (const auto& [key, value] : entry.changed_settings) {
    if (key == criterion_key) {
      outcome.settings.stopping_criterion = exact_text(value);
    } else {
      find_setting(key).set(outcome.settings, value);
    }
  }
  outcome.summaries = layout;
  std::size_t used = 0;
  for (summary& item : outcome.summaries) {
    if (item.has_value("value") && used++ < entry.values.size()) {
      item.set_value("value", std::move(entry.values[used - 1]));
    }
  }
  if (used != entry.values.size()) {
    throw usage_error{"a state in the journal does not fit its summaries"};
  }
  return outcome;
}

}  // namespace nvbench::internal
