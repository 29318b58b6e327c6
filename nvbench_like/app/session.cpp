#include "nvbench_like/app/session.hpp"

#include <array>
#include <ctime>

#include "nvbench_like/app/queries.hpp"
#include "nvbench_like/bench/access.hpp"
#include "nvbench_like/cli/parse.hpp"
#include "nvbench_like/core/host_machine.hpp"
#include "nvbench_like/gpu/discovery.hpp"
#include "nvbench_like/plan/plan.hpp"
#include "nvbench_like/stats/criterion_manager.hpp"

namespace nvbench::internal {
namespace {

#ifdef __clang__
constexpr const char* compiler_name = "Clang " __clang_version__;
#else
constexpr const char* compiler_name = "GNU " __VERSION__;
#endif

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm fields{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &fields));
  return text.data();
}

run_info describe_run(const std::vector<std::string>& args, const request& wanted,
                      const std::string& build) {
  const visible_gpus& gpus = gpus_discovered_so_far();
  return {args,
          utc_now(),
          toolkit_version(),
          gpus.driver,
          compiler_name,
          host_cpu_name(),
          wanted.method,
          build.empty() ? executable_fingerprint() : build,
          wanted.labels,
          gpus.records};
}

}  // namespace

void session::start(std::vector<std::string> arguments) {
  m_run.reset();
  benchmarks.clear();
  args = std::move(arguments);

  const auto& registered = benchmark_manager::get().get_benchmarks();
  std::vector<const benchmark_spec*> specs;
  vocabulary known{known_criteria(), {}};
  for (const auto& benchmark : registered) {
    const benchmark_spec& spec = access::spec(*benchmark);
    specs.push_back(&spec);
    known.options.insert(known.options.end(), spec.options.begin(), spec.options.end());
  }
  m_wanted = parse_arguments(args, known);
  if (m_wanted.action != run_action::run) {
    answer_query({m_wanted, args.empty() ? "" : args.front(), known, specs});
    return;
  }

  m_plan = make_plan({m_wanted, specs, known.criteria,
                      [] { return static_cast<int>(discover_gpus().records.size()); }});
  for (const planned_benchmark& planned : m_plan.benchmarks) {
    access::spec(*benchmarks.emplace_back(registered[planned.registration]->clone())) =
        planned.spec;
  }
  m_run.emplace(m_wanted, describe_run(args, m_wanted, build), m_plan, own_page());
}

}  // namespace nvbench::internal
