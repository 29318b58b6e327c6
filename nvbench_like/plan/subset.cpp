#include "nvbench_like/plan/subset.hpp"

#include <algorithm>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/plan/states_file.hpp"

namespace nvbench::internal {
namespace {

/// The groups from `first` to `last`. It is empty if `first` is the greater.
struct group_span {
  uint64_t first;
  uint64_t last;
};

/// Sorts the states by group, which is a hash, and cuts that list into even shares. So cheap and
/// costly states mix, and a small change to the plan moves few of them. A state counts once,
/// however many devices run it.
group_span groups_of_shard(const run_plan& plan, const shard& part) {
  std::vector<uint64_t> groups;
  for (const job& task : plan.jobs) {
    if (task.device == plan.jobs[plan.benchmarks[task.benchmark].first_job].device) {
      groups.push_back(task.group);
    }
  }
  std::sort(groups.begin(), groups.end());
  const auto end_of_shard = [&](int64_t index) {
    const auto share = (static_cast<int64_t>(groups.size()) * index + part.count - 1) / part.count;
    const auto cut = groups.begin() + share;
    return share == 0 ? cut : std::upper_bound(cut, groups.end(), *(cut - 1));
  };
  const auto begin = end_of_shard(part.index - 1);
  const auto end = end_of_shard(part.index);
  return begin == end ? group_span{1, 0} : group_span{*begin, *(end - 1)};
}

void mark_job_ranges(run_plan& plan) {
  std::size_t next = 0;
  for (std::size_t i = 0; i < plan.benchmarks.size(); ++i) {
    plan.benchmarks[i].first_job = next;
    while (next < plan.jobs.size() && plan.jobs[next].benchmark == i) {
      ++next;
    }
    plan.benchmarks[i].last_job = next;
  }
}

}  // namespace

void keep_subset(run_plan& plan, const std::optional<shard>& part, const std::string& states_file) {
  std::vector<bool> listed(plan.jobs.size(), true);
  if (!states_file.empty()) {
    listed = in_context("--states " + states_file, [&] { return listed_jobs(plan, states_file); });
  }
  const group_span span = part ? groups_of_shard(plan, *part) : group_span{0, UINT64_MAX};
  const auto is_left_out = [&](const job& task) {
    return !listed[task.index] || task.group < span.first || task.group > span.last;
  };
  plan.jobs.erase(std::remove_if(plan.jobs.begin(), plan.jobs.end(), is_left_out), plan.jobs.end());
  plan.jobs.shrink_to_fit();
  plan.shard = part;
  mark_job_ranges(plan);
}

}  // namespace nvbench::internal
