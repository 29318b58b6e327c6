#include "nvbench_like/store/journal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/core/fingerprint.hpp"
#include "nvbench_like/store/state_codec.hpp"

namespace nvbench::internal {

void to_json(nlohmann::json& json, const loaded_file& file) {
  json = {{"path", file.path}, {"size", file.size},     {"hash", file.hash},
          {"role", file.role}, {"system", file.system}, {"searched", file.searched}};
}

void from_json(const nlohmann::json& json, loaded_file& file) {
  file = {json.at("path"), json.at("size"),   json.at("hash"),
          json.at("role"), json.at("system"), json.value("searched", false)};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(journal_header, format, plan, devices, time, states,
                                   keeps_all_samples, files, driver, cpu, options, labels)

namespace {

constexpr std::string_view check_key = R"(,"check":")";

std::string checksum(std::string_view text) { return hex_text(fingerprint{}.add(text).value()); }

bool is_intact(std::string_view line) {
  const std::size_t end = line.rfind(check_key);
  return end != std::string_view::npos &&
         line.substr(end + check_key.size()).rfind(checksum(line.substr(0, end)) + "\"}", 0) == 0;
}

std::string one_line(const nlohmann::json& object) {
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<loaded_file> parse_file_line(std::string_view line) try {
  return nlohmann::json::parse(line).at("file").get<loaded_file>();
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

}  // namespace

std::optional<journal_header> parse_header(std::string_view line) try {
  const auto object = nlohmann::json::parse(line);
  journal_header header;
  header.format = object.at("format");
  return header.format == journal_format ? object.get<journal_header>() : header;
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

std::string sealed(std::string open_object) {
  const std::string check = checksum(open_object);
  return open_object.append(check_key).append(check).append("\"}");
}

journal::journal(std::unique_ptr<line_file> file, const run_plan& plan)
    : m_file{std::move(file)},
      m_plan{plan},
      m_entries(plan.jobs.size()),
      m_statuses(plan.jobs.size(), state_status::not_run) {}

void journal::start(const journal_header& header) {
  m_plan_id = header.plan;
  m_file->clear();
  m_file->append(one_line(header));
  if (!problem().empty()) {
    throw usage_error{problem()};
  }
}

std::optional<journal_header> journal::resume(const journal_header& expected, successor kind) {
  m_plan_id = expected.plan;
  std::optional<journal_header> header;
  m_file->scan([&](std::string_view line, line_file::place where) {
    if (where.offset == 0) {
      header = parse_header(line);
      if (!header) {
        throw usage_error{"its first line is not a journal's header"};
      }
      // `expected` goes through JSON too, which replaces the bytes that are not UTF-8.
      check_same_run(*header, parse_header(one_line(expected)).value(), kind);
    } else if (!take_up(line, where, header.value())) {
      ++m_damaged;
    }
  });
  return header;
}

bool journal::take_up(std::string_view line, line_file::place where, journal_header& header) {
  if (!is_intact(line)) {
    return false;
  }
  if (const auto entry = decode(line)) {
    m_entries[entry->first] = where;
    m_statuses[entry->first] = entry->second.status;
    return true;
  }
  const auto file = parse_file_line(line);
  if (file) {
    header.files.push_back(*file);
  }
  return file.has_value();
}

void journal::record(const loaded_file& file) {
  m_file->append(sealed(R"({"file":)" + one_line(file)));
}

void journal::record(std::size_t position, const state_result& outcome) {
  const job& task = m_plan.jobs[position];
  std::ostringstream text;
  json_stream json{text, json_stream::layout::one_line};
  json.object([&] {
    json.key("job").count(position);
    write_state(json, m_plan.spec_of(task), task, outcome);
  });
  std::string line = text.str();
  line.erase(line.rfind('}'));
  m_entries[position] = m_file->append(sealed(std::move(line)));
  m_statuses[position] = outcome.status;
}

bool journal::has_any_finished() const {
  return std::any_of(m_statuses.begin(), m_statuses.end(),
                     [](state_status each) { return each != state_status::not_run; });
}

std::size_t journal::count_missing() const {
  return static_cast<std::size_t>(std::count_if(
      m_entries.begin(), m_entries.end(), [](line_file::place at) { return at.length == 0; }));
}

state_result journal::read(std::size_t position) {
  auto entry = decode(m_file->read(m_entries[position]));
  if (!entry || entry->first != position) {
    throw usage_error{"the journal was changed while the run was using it"};
  }
  return std::move(entry->second);
}

std::optional<std::pair<std::size_t, state_result>> journal::decode(std::string_view line) const
    try {
  const auto object = nlohmann::json::parse(line);
  const std::size_t position = object.at("job");
  return {{position, read_state(object, m_plan.spec_of(m_plan.jobs.at(position)).settings)}};
} catch (const std::bad_alloc&) {
  throw;
} catch (const std::exception&) {
  return std::nullopt;
}

}  // namespace nvbench::internal
