#include "nvbench_like/measure/classic_metrics.hpp"

#include <algorithm>

#include "nvbench_like/analyse/summaries.hpp"
#include "nvbench_like/analyse/tags.hpp"
#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/gpu/counters.hpp"
#include "nvbench_like/measure/device_instruments.hpp"
#include "nvbench_like/measure/gpu_probe.hpp"
#include "nvbench_like/measure/passes.hpp"

namespace nvbench::internal {
namespace {

class counter_probe final : public gpu_probe {
public:
  counter_probe(workload& counted, const counted_region& region)
      : gpu_probe{counted}, m_region{region} {}

private:
  void open_region(bool is_fresh) override {
    settle(is_fresh);
    m_region.open();
  }

  void close_region(reading& /*round*/, double /*launcher_time*/) override { m_region.close(); }

  const counted_region& m_region;
};

/// Each metric once: NVBench's five in its column order, then the others as they were asked for.
std::vector<std::string> ordered_metrics(const std::vector<std::string>& asked) {
  std::vector<std::string> ordered;
  const auto has = [](const auto& names, std::string_view name) {
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  for (const classic_metric& metric : classic_metrics) {
    if (has(asked, metric.name)) {
      ordered.emplace_back(metric.name);
    }
  }
  for (const std::string& name : asked) {
    if (!has(ordered, name)) {
      ordered.push_back(name);
    }
  }
  return ordered;
}

summary counter_summary(const counter_reading& counted) {
  const std::string tag = own_tag("cupti/") + counted.metric;
  for (const classic_metric& metric : classic_metrics) {
    if (metric.name == counted.metric) {
      return make_summary(tag, metric.column, "percentage", metric.name, counted.value / 100);
    }
  }
  return make_summary(tag, counted.metric, "", "A hardware counter, in CUPTI's unit",
                      counted.value);
}

}  // namespace

void collect_metrics(workload& work) {
  state_result& outcome = work.exec.outcome;
  const int64_t began = host_nanoseconds();
  int64_t passes = 0;
  counter_readings counted;
  try {
    counted = collect_counters(work.exec.instruments().device().id,
                               ordered_metrics(work.exec.config().metrics),
                               [&](const counted_region& region) {
                                 counter_probe{work, region}.play_round();
                                 ++passes;
                               });
  } catch (const unavailable_error& error) {
    counted.problems.emplace_back(error.what());
  }
  for (const std::string& problem : counted.problems) {
    outcome.warn("counters_unavailable", "", problem);
  }
  if (counted.readings.empty()) {
    return;
  }
  work.verify();
  for (const counter_reading& item : counted.readings) {
    outcome.summaries.push_back(counter_summary(item));
  }
  add_sample_count(outcome.summaries, own_tag("cupti"), passes);
  add_walltime(outcome.summaries, own_tag("cupti"), host_seconds_since(began));
}

}  // namespace nvbench::internal
