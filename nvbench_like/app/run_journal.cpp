#include "nvbench_like/app/run_journal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/core/fingerprint.hpp"
#include "nvbench_like/core/messages.hpp"
#include "nvbench_like/report/text.hpp"

namespace nvbench::internal {
namespace {

journal_header header_for(const journal_choice& choice, const run_info& info,
                          const run_plan& plan) {
  fingerprint states;
  states.add(plan.fingerprint);
  std::set<int> used;
  for (const job& task : plan.jobs) {
    states.add(task.id).add(static_cast<uint64_t>(task.device));
    used.insert(task.device);
  }
  // By model, so that a shard may go on wherever an identical GPU is free.
  std::vector<std::string> models;
  for (const device_record& device : info.devices) {
    if (used.count(device.id) != 0) {
      models.push_back(
          fmt::format("[{}] {} ({} SMs)", device.id, device.name, device.number_of_sms));
    }
  }
  return {journal_format,
          info.build,
          hex_text(states.value()),
          models.empty() ? "no GPU" : fmt::to_string(fmt::join(models, ", ")),
          info.time,
          plan.jobs.size(),
          choice.keeps_all_samples};
}

std::filesystem::path set_aside_path(const journal_choice& choice) {
  return std::filesystem::path{choice.path}.concat(".old");
}

std::unique_ptr<line_file> open_lines(const journal_choice& choice, const shared_page& page) {
  if (choice.path.empty()) {
    return std::make_unique<line_file>(page.scratch_file);
  }
  auto file = std::make_unique<line_file>(choice.path);
  if (choice.resume || page.is_replacement || !file->has_second_line()) {
    return file;
  }
  // A forgotten --resume must not cost the hours that the earlier run took.
  std::filesystem::rename(choice.path, set_aside_path(choice));
  print_note(fmt::format(
      "starting over. To continue the unfinished earlier run instead, stop this one, rename '{}' "
      "to '{}' and add --resume",
      set_aside_path(choice).string(), choice.path.filename().string()));
  return std::make_unique<line_file>(choice.path);
}

std::optional<journal_header> take_over(journal& results, const journal_header& header) {
  try {
    return results.resume(header);
  } catch (const usage_error& error) {
    throw usage_error{fmt::format("a new process cannot go on from the journal: {}", error.what())};
  }
}

std::optional<journal_header> resume_earlier_run(journal& results, const journal_header& header,
                                                 const std::string& path) {
  std::optional<journal_header> earlier;
  try {
    earlier = results.resume(header);
  } catch (const usage_error& error) {
    throw usage_error{fmt::format("cannot resume from '{}': {}. Leave out --resume to start over",
                                  path, error.what())};
  }
  if (results.count_damaged() > 0) {
    print_warning(fmt::format("left out damaged lines of '{}': {}", path, results.count_damaged()));
  }
  print_note(earlier ? fmt::format("resuming with {} of {} states finished",
                                   header.states - results.count_missing(), header.states)
                     : fmt::format("nothing to resume in '{}', so every state runs", path));
  return earlier;
}

}  // namespace

journal open_journal(const journal_choice& choice, run_info& info, const run_plan& plan,
                     const shared_page& page) {
  if (choice.resume && choice.path.empty()) {
    throw usage_error{"--resume needs --json with a regular file"};
  }
  const journal_header header = header_for(choice, info, plan);
  journal results{open_lines(choice, page), plan};
  std::optional<journal_header> earlier;
  if (page.is_replacement) {
    earlier = take_over(results, header);
  } else if (choice.resume) {
    earlier = resume_earlier_run(results, header, choice.path);
  }
  if (earlier) {
    info.time = earlier->time;
  } else {
    results.start(header);
  }
  return results;
}

void close_journal(const journal_choice& choice, const journal& results, bool are_reports_written) {
  const std::size_t missing = results.count_missing();
  if (choice.path.empty()) {
    return;
  }
  if (missing == 0 && are_reports_written) {
    std::error_code ignored;
    std::filesystem::remove(set_aside_path(choice), ignored);
    std::filesystem::remove(choice.path, ignored);
  } else {
    print_note(fmt::format(
        "{}; add --resume to go on from '{}'",
        missing == 0 ? "the journal was kept" : counted(missing, "state") + " left to run",
        choice.path.string()));
  }
}

}  // namespace nvbench::internal
