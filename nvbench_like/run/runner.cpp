#include "nvbench_like/run/runner.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <optional>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/core/host_machine.hpp"
#include "nvbench_like/gpu/discovery.hpp"
#include "nvbench_like/report/section.hpp"
#include "nvbench_like/report/text.hpp"
#include "nvbench_like/run/exit_code.hpp"
#include "nvbench_like/run/messages.hpp"
#include "nvbench_like/run/speedups.hpp"
#include "nvbench_like/run/sweep.hpp"

namespace nvbench::internal {
namespace {

/// That one is shown live, by the console.
bool is_markdown_on_stdout(const output& wanted) {
  return wanted.kind == output::format::markdown && wanted.destination == "stdout";
}

std::vector<report_file> prepare_reports(const request& wanted) {
  std::vector<report_file> reports;
  for (const output& item : wanted.outputs) {
    if (!is_markdown_on_stdout(item)) {
      reports.emplace_back(item);
    }
  }
  return reports;
}

journal_choice choose_journal(const request& wanted, const std::vector<report_file>& reports) {
  journal_choice choice{{}, wanted.resume, false};
  for (const report_file& report : reports) {
    choice.path = choice.path.empty() ? report.journal_path() : choice.path;
    choice.keeps_all_samples = choice.keeps_all_samples || report.has_sidecars();
  }
  return choice;
}

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Returns why `write` failed, or nothing.
template <typename Write>
std::optional<std::string> problem_of(const Write& write) {
  try {
    write();
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

}  // namespace

runner::runner(const request& wanted, run_info info, const run_plan& plan)
    : m_wanted{wanted},
      m_info{std::move(info)},
      m_plan{plan},
      m_reports{prepare_reports(wanted)},
      m_choice{choose_journal(wanted, m_reports)},
      m_results{open_journal(m_choice, m_info, plan, m_link)},
      m_display{make_console()} {
  m_link.has_journal = true;
  warn_of_idle_deadline();
}

void runner::warn_of_idle_deadline() const {
  const auto has_deadline = [](const auto& planned) { return planned.spec.settings.deadline > 0; };
  if (!m_link.is_supervised &&
      std::any_of(m_plan.benchmarks.begin(), m_plan.benchmarks.end(), has_deadline)) {
    print_warning("--deadline has no effect, because isolation is off");
  }
}

std::unique_ptr<console> runner::make_console() {
  const auto& outputs = m_wanted.outputs;
  const bool wants_markdown = std::any_of(outputs.begin(), outputs.end(), is_markdown_on_stdout);
  if (m_wanted.quiet && !wants_markdown) {
    return nullptr;
  }
  const bool wants_color = m_wanted.color || environment("NVBENCH_COLOR") == "1";
  const int columns = terminal_columns(STDOUT_FILENO);
  if (wants_markdown || columns == 0) {
    return make_markdown_console(std::cout, m_info, m_plan, wants_color);
  }
  const bool is_capable = environment("TERM") != "dumb";
  const bool shows_progress = is_capable && terminal_columns(STDERR_FILENO) != 0;
  return make_terminal_console(std::cout, shows_progress ? std::cerr : m_nowhere, m_plan,
                               wants_color || (is_capable && environment("NO_COLOR").empty()),
                               columns);
}

void runner::print_preamble() {
  if (m_display && !m_link.is_replacement) {
    m_display->begin_run();
  }
}

void runner::run(const std::vector<std::unique_ptr<benchmark_base>>& benchmarks) {
  if (benchmarks.size() != m_plan.benchmarks.size()) {
    throw usage_error{
        "a main hook may change the selected benchmarks' settings, but not which "
        "they are; change the arguments instead"};
  }
  m_link.stage = worker_link::phase::sweeping;
  run_sweep({m_plan, benchmarks, m_results, m_link, m_display.get(), m_choice.keeps_all_samples,
             m_wanted.allow_no_gpu, !m_reports.empty()});
  m_link.stage = worker_link::phase::reporting;
}

void runner::print_epilogue() {
  if (m_display) {
    m_display->end_log();
  }
}

result runner::result_of(std::size_t position) {
  if (m_results.has(position)) {
    return m_results.read(position);
  }
  return unmeasured(m_plan, position, state_status::not_run,
                    m_link.watch.stop_signal != 0
                        ? "The run was interrupted."
                        : "An earlier state left CUDA unusable, and no new process could go on.");
}

std::vector<std::string> runner::write_reports(const run_record& record) const {
  std::vector<std::string> problems;
  for (const report_file& report : m_reports) {
    if (auto problem = problem_of([&] { report.write(record); })) {
      problems.push_back(std::move(*problem));
    }
  }
  return problems;
}

bool runner::show_results(const run_record& record) const {
  if (!m_display) {
    return true;
  }
  const auto problem = problem_of([&] {
    output_file{"stdout"}.write([&](std::ostream& /*out*/) { m_display->print_results(record); });
  });
  if (problem) {
    print_error(*problem);
  }
  return !problem;
}

void runner::close_journal(bool are_reports_written) const {
  const std::size_t missing = m_results.count_missing();
  if (missing == 0 && are_reports_written) {
    remove_journal(m_choice);
  } else if (!m_choice.path.empty()) {
    print_note(fmt::format(
        "{}; add --resume to go on from '{}'",
        missing == 0 ? "the journal was kept" : counted(missing, "state") + " left to run",
        m_choice.path.string()));
  }
}

int runner::judge_states() {
  std::vector<std::size_t> failed;
  std::size_t without_gpu = 0;
  for (std::size_t position = 0; position < m_plan.jobs.size(); ++position) {
    if (is_failure(m_results.status(position))) {
      failed.push_back(position);
    } else if (m_results.has(position) && m_results.status(position) == state_status::not_run) {
      ++without_gpu;
    }
  }
  if (without_gpu > 0) {
    print_error(fmt::format("{} did not run: {}. --allow-no-gpu skips such states",
                            counted(without_gpu, "GPU state"), discover_gpus().problem));
  }
  if (failed.empty()) {
    return without_gpu > 0 ? exit_code::no_gpu : exit_code::success;
  }
  print_error(fmt::format("{} of {} failed, first {}: {}", failed.size(),
                          counted(m_plan.jobs.size(), "state"), job_title(m_plan, failed.front()),
                          printable(result_of(failed.front()).reason, "\n")));
  return exit_code::state_failed;
}

int runner::report() {
  m_link.stage = worker_link::phase::reporting;
  m_link.is_replacement = false;  // A program may make another run after this one.
  const speedups ratios{m_plan, [this](std::size_t position) { return result_of(position); }};
  const run_record record{m_info, m_plan, [&](std::size_t position) {
                            result outcome = result_of(position);
                            ratios.add_to(m_plan.jobs[position], outcome);
                            return outcome;
                          }};
  const std::vector<std::string> problems = write_reports(record);
  const bool is_shown = show_results(record);
  if (!m_results.problem().empty()) {
    print_warning(m_results.problem() + "; results were kept in memory");
  }
  std::for_each(problems.begin(), problems.end(), print_error);
  const int verdict = judge_states();
  close_journal(problems.empty());
  if (const int number = m_link.watch.stop_signal) {
    return exit_code::signal_base + number;
  }
  return problems.empty() && is_shown ? verdict : exit_code::usage_or_output;
}

}  // namespace nvbench::internal
