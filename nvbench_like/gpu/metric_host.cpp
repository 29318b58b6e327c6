#include "nvbench_like/gpu/metric_host.hpp"

#include "nvbench_like/gpu/cupti_library.hpp"

#ifdef NVBENCH_HAS_RANGE_PROFILER

#include <cupti_profiler_host.h>

namespace nvbench::internal {

const char* usual_suffix(metric_kind kind) {
  if (kind == metric_kind::throughput) {
    return ".avg.pct_of_peak_sustained_elapsed";
  }
  return kind == metric_kind::counter ? ".sum" : ".pct";
}

std::vector<std::string> supported_chips() {
  load_counter_libraries();
  auto params = NVBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_GetSupportedChips_Params, ppChipNames);
  NVBENCH_CUPTI_CALL(cuptiProfilerHostGetSupportedChips, &params);
  return {params.ppChipNames, params.ppChipNames + params.numChips};
}

std::vector<const char*> c_strings(const std::vector<std::string>& names) {
  std::vector<const char*> pointers;
  pointers.reserve(names.size());
  for (const std::string& name : names) {
    pointers.push_back(name.c_str());
  }
  return pointers;
}

metric_host::metric_host(const chip_model& chip) {
  load_counter_libraries();
  auto params = NVBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_Initialize_Params, pHostObject);
  params.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  params.pChipName = chip.name.c_str();
  params.pCounterAvailabilityImage = chip.availability.empty() ? nullptr : chip.availability.data();
  NVBENCH_CUPTI_CALL(cuptiProfilerHostInitialize, &params);
  m_object = params.pHostObject;
}

metric_host::~metric_host() {
  auto params = NVBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_Deinitialize_Params, pHostObject);
  params.pHostObject = m_object;
  NVBENCH_CUPTI(cuptiProfilerHostDeinitialize)(&params);
}

std::vector<base_metric> metric_host::base_metrics() const {
  std::vector<base_metric> metrics;
  for (const auto kind : {metric_kind::counter, metric_kind::ratio, metric_kind::throughput}) {
    auto params = NVBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_GetBaseMetrics_Params, numMetrics);
    params.pHostObject = m_object;
    params.metricType = static_cast<CUpti_MetricType>(kind);
    NVBENCH_CUPTI_CALL(cuptiProfilerHostGetBaseMetrics, &params);
    for (std::size_t i = 0; i < params.numMetrics; ++i) {
      metrics.push_back({params.ppMetricNames[i], kind});
    }
  }
  return metrics;
}

std::vector<std::string> metric_host::suffixes(const base_metric& metric) const {
  auto params = NVBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_GetSubMetrics_Params, ppSubMetrics);
  params.pHostObject = m_object;
  params.metricType = static_cast<CUpti_MetricType>(metric.kind);
  const std::string name = metric.name + usual_suffix(metric.kind);
  params.pMetricName = name.c_str();
  NVBENCH_CUPTI_CALL(cuptiProfilerHostGetSubMetrics, &params);
  return {params.ppSubMetrics, params.ppSubMetrics + params.numOfSubmetrics};
}

std::string metric_host::description(const base_metric& metric) const {
  auto params = NVBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_GetMetricProperties_Params, metricType);
  params.pHostObject = m_object;
  const std::string name = metric.name + usual_suffix(metric.kind);
  params.pMetricName = name.c_str();
  const CUptiResult result = NVBENCH_CUPTI(cuptiProfilerHostGetMetricProperties)(&params);
  return result == CUPTI_SUCCESS && params.pDescription != nullptr ? params.pDescription : "";
}

std::optional<counter_schedule> metric_host::schedule(const std::vector<std::string>& metrics) {
  std::vector<const char*> names = c_strings(metrics);
  auto add = NVBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params, numMetrics);
  add.pHostObject = m_object;
  add.ppMetricNames = names.data();
  add.numMetrics = names.size();
  if (NVBENCH_CUPTI(cuptiProfilerHostConfigAddMetrics)(&add) != CUPTI_SUCCESS) {
    return std::nullopt;
  }

  auto size = NVBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params, configImageSize);
  size.pHostObject = m_object;
  NVBENCH_CUPTI_CALL(cuptiProfilerHostGetConfigImageSize, &size);
  cupti_image config(size.configImageSize);

  auto image = NVBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params, pConfigImage);
  image.pHostObject = m_object;
  image.configImageSize = config.size();
  image.pConfigImage = config.data();
  NVBENCH_CUPTI_CALL(cuptiProfilerHostGetConfigImage, &image);

  auto passes = NVBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_GetNumOfPasses_Params, numOfPasses);
  passes.configImageSize = config.size();
  passes.pConfigImage = config.data();
  NVBENCH_CUPTI_CALL(cuptiProfilerHostGetNumOfPasses, &passes);
  return counter_schedule{std::move(config), passes.numOfPasses};
}

std::vector<double> metric_host::evaluate(const cupti_image& counter_data, std::size_t range,
                                          const std::vector<std::string>& metrics) const {
  std::vector<const char*> names = c_strings(metrics);
  std::vector<double> values(names.size());
  auto params = NVBENCH_CUPTI_PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues_Params, pMetricValues);
  params.pHostObject = m_object;
  params.pCounterDataImage = counter_data.data();
  params.counterDataImageSize = counter_data.size();
  params.rangeIndex = range;
  params.ppMetricNames = names.data();
  params.numMetrics = names.size();
  params.pMetricValues = values.data();
  NVBENCH_CUPTI_CALL(cuptiProfilerHostEvaluateToGpuValues, &params);
  return values;
}

}  // namespace nvbench::internal

#endif
