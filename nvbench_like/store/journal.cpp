#include "nvbench_like/store/journal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/core/fingerprint.hpp"
#include "nvbench_like/store/state_codec.hpp"

namespace nvbench::internal {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(journal_header, format, build, plan, devices, time, states,
                                   keeps_all_samples, labels)

namespace {

constexpr std::string_view check_key = R"(,"check":")";

std::string checksum(std::string_view text) { return hex_text(fingerprint{}.add(text).value()); }

bool is_intact(std::string_view line) {
  const std::size_t end = line.rfind(check_key);
  return end != std::string_view::npos &&
         line.substr(end + check_key.size()).rfind(checksum(line.substr(0, end)) + "\"}", 0) == 0;
}

void check_same_run(const std::optional<journal_header>& found, const journal_header& expected) {
  const auto require = [](bool holds, const std::string& otherwise) {
    if (!holds) {
      throw usage_error{otherwise};
    }
  };
  if (!found) {
    throw usage_error{"its first line is not a journal's header"};
  }
  require(
      found->format == journal_format,
      fmt::format("it has format {}, and this version reads {}", found->format, journal_format));
  require(found->build == expected.build, "another binary wrote it");
  require(found->devices == expected.devices,
          fmt::format("it was measured on another device: {}, not {}", found->devices,
                      expected.devices));
  require(found->plan == expected.plan,
          "it is of another plan: the benchmarks, axis values or settings differ");
  require(found->keeps_all_samples == expected.keeps_all_samples,
          "it is of another plan: only one of the two runs has --jsonbin");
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
  m_file->append(
      nlohmann::json(header).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  if (!problem().empty()) {
    throw usage_error{problem()};
  }
}

std::optional<journal_header> journal::resume(const journal_header& expected) {
  m_plan_id = expected.plan;
  std::optional<journal_header> header;
  m_file->scan([&](std::string_view line, line_file::place where) {
    if (where.offset == 0) {
      header = parse_header(line);
      check_same_run(header, expected);
    } else if (!take_up(line, where)) {
      ++m_damaged;
    }
  });
  return header;
}

bool journal::take_up(std::string_view line, line_file::place where) {
  const auto entry = is_intact(line) ? decode(line) : std::nullopt;
  if (entry) {
    m_entries[entry->first] = where;
    m_statuses[entry->first] = entry->second.status;
  }
  return entry.has_value();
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
