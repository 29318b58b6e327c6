#include "nvbench_like/run/journal_lines.hpp"

#include "nvbench_like/core/fingerprint.hpp"
#include "nvbench_like/core/job.hpp"
#include "nvbench_like/run/journal_json.hpp"

namespace nvbench::internal {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(journal_header, format, build, plan, devices, time, states,
                                   keeps_all_samples)

namespace {

using nlohmann::json;

constexpr std::string_view check_key = R"(,"check":")";

std::string checksum(std::string_view text) { return hex_text(fingerprint{}.add(text).value()); }

}  // namespace

std::string header_line(const journal_header& header) { return open_line_of(header) + '}'; }

std::optional<journal_header> parse_header(std::string_view line) {
  return read_object(line, [](const json& object) {
    journal_header header;
    object.at("format").get_to(header.format);
    return header.format == journal_format ? object.get<journal_header>() : header;
  });
}

std::string sealed(std::string open_object) {
  const std::string check = checksum(open_object);
  open_object.append(check_key).append(check).append("\"}");
  return open_object;
}

bool is_intact(std::string_view line) {
  const std::size_t end = line.rfind(check_key);
  if (end == std::string_view::npos) {
    return false;
  }
  const std::string check = checksum(line.substr(0, end)) + "\"}";
  return line.substr(end + check_key.size(), check.size()) == check;
}

std::uint64_t layout_key(const std::vector<summary>& summaries) {
  using namespace std::string_view_literals;
  const std::hash<std::string> hash_text;
  fingerprint key;
  for (const summary& item : summaries) {
    std::uint64_t parts = hash_text(item.get_tag());
    for (const auto& [name, value] : item) {
      parts = parts * 1'000'003 + hash_text(name);
      parts = parts * 1'000'003 +
              (name == "value"sv ? 0 : std::hash<named_values::value_type>{}(value));
    }
    key.add(parts);
  }
  return key.value();
}

std::string layout_line(std::uint64_t key, const std::vector<summary>& summaries) {
  json layout = json::array();
  for (const summary& item : summaries) {
    json& fields = layout.emplace_back(json::array({item.get_tag()}));
    for (const auto& [name, value] : item) {
      fields.push_back(name);
      fields.push_back(name == "value" ? json(0) : encode_value(value));
    }
  }
  return sealed(open_line_of({{"layout", key}, {"summaries", layout}}));
}

std::optional<journal_layout> parse_layout(std::string_view line) {
  return read_object(line, [](const json& object) {
    journal_layout layout{object.at("layout").get<std::uint64_t>(), {}};
    for (const json& fields : object.at("summaries")) {
      summary& item = layout.summaries.emplace_back(fields.at(0).get<std::string>());
      for (std::size_t i = 1; i < fields.size(); i += 2) {
        item.set_value(fields.at(i).get<std::string>(), decode_value(fields.at(i + 1)));
      }
    }
    return layout;
  });
}

}  // namespace nvbench::internal
