#include "support/harness.hpp"

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>

#include "nvbench_like/analyse/summaries.hpp"
#include "nvbench_like/bench/access.hpp"
#include "nvbench_like/isolate/shared_page.hpp"
#include "nvbench_like/store/state_codec.hpp"

namespace harness {
namespace {

using nlohmann::json;
namespace internal = nvbench::internal;
namespace main_steps = internal::main_steps;

/// The steps of `main` between isolation and finalisation, as in a new process.
int run_main(const strings& arguments) try {
  new (&internal::own_page()) internal::shared_page;
  nvbench::option_parser parser;
  parser.parse(arguments);
  main_steps::print_preamble(parser);
  main_steps::run_benchmarks(parser);
  main_steps::print_epilogue(parser);
  main_steps::print_results(parser);
  return main_steps::exit_code();
} catch (...) {
  return main_steps::report_exception();
}

void sort_once(state& current) { current.exec(kernels::sort); }

}  // namespace

bool measured_state::has(const std::string& tag) const {
  return internal::find_summary(summaries, tag) != nullptr;
}

std::string measured_state::text(const std::string& tag, const std::string& key) const {
  if (!has(tag)) {
    throw std::out_of_range{"no summary '" + tag + "'. " + reason};
  }
  return internal::exact_text(internal::find_summary(summaries, tag)->get_value(key));
}

const internal::timing& measured_state::time(const std::string& metric) const {
  const auto found = std::find_if(times.begin(), times.end(),
                                  [&](const auto& each) { return each.metric == metric; });
  return found != times.end() ? *found : throw std::out_of_range{"no '" + metric + "'. " + reason};
}

strings measured_state::warning_kinds(const std::string& metric) const {
  strings kinds;
  for (const auto& warning : warnings) {
    if (warning.kind != "hint" && (metric.empty() || warning.metric == metric)) {
      kinds.push_back(warning.kind);
    }
  }
  return kinds;
}

std::string measured_state::message(const std::string& kind) const {
  std::string lines;
  for (const auto& warning : warnings) {
    lines += warning.kind == kind ? warning.message + '\n' : "";
  }
  return lines;
}

strings run_result::names() const {
  strings all;
  for (const measured_state& item : states) {
    all.push_back(item.name);
  }
  return all;
}

strings run_result::statuses() const {
  strings all;
  for (const measured_state& item : states) {
    all.emplace_back(status_name(item.status));
  }
  return all;
}

program_test::program_test() {
  gpu.devices(2);  // In every test, because the library looks for devices once in a process.
  gpu.kernel("sort").takes(40us);
}

program_test::~program_test() { finalize(); }

nvbench::benchmark_base& program_test::add(body function, const std::string& name) {
  return nvbench::register_benchmark(name, std::move(function));
}

nvbench::benchmark_base& program_test::add_sort() { return add(sort_once, "sort"); }

run_result program_test::call(const std::string& flags) {
  std::istringstream words{"program " + flags};
  const strings arguments{std::istream_iterator<std::string>{words}, {}};
  run_result result;
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  result.exit_code = run_main(arguments);
  result.out = testing::internal::GetCapturedStdout();
  result.err = testing::internal::GetCapturedStderr();
  return result;
}

run_result program_test::run(const std::string& flags) {
  run_result result = call(usual_flags + " --json stdout " + flags);
  if (!result.out.empty()) {
    const json document = json::parse(result.out);
    for (const json& benchmark : document.at("benchmarks")) {
      for (const json& item : benchmark.at("states")) {
        result.states.push_back({internal::read_state(item, {}), item.at("name")});
      }
    }
  }
  return result;
}

measured_state program_test::run_one(const std::string& flags) {
  const run_result result = run(flags);
  if (result.states.size() != 1) {
    throw std::runtime_error{std::to_string(result.states.size()) + " states ran. " + result.err};
  }
  return result.states.front();
}

measured_state program_test::measure(body function, const std::string& flags) {
  internal::access::forget_benchmarks();
  add(std::move(function));
  return run_one(flags);
}

measured_state program_test::measure_sort(const std::string& flags) {
  return measure(sort_once, flags);
}

measured_state program_test::measure_on_host(body function, const std::string& flags) {
  internal::access::forget_benchmarks();
  add(std::move(function)).set_is_cpu_only(true);
  return run_one(flags);
}

void program_test::finalize() { main_steps::finalize(); }

strings program_test::calls_of(const strings& wanted) const {
  strings names = gpu.call_names();
  const auto is_other = [&](const std::string& name) {
    return std::find(wanted.begin(), wanted.end(), name) == wanted.end();
  };
  names.erase(std::remove_if(names.begin(), names.end(), is_other), names.end());
  return names;
}

}  // namespace harness
