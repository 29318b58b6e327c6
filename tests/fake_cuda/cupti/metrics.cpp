// CUPTI's profiler host API.

#include <cupti_version.h>

#if CUPTI_API_VERSION >= 24 && __has_include(<cupti_range_profiler.h>)

#include "fake_cuda/cupti/metrics.hpp"

#include <cupti_profiler_host.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>
#include <optional>

struct CUpti_Profiler_Host_Object {
  std::vector<const char*> names;  ///< Counters, ratios, and the one throughput.
  std::set<std::uint8_t> added;
};

namespace fake_cuda::cupti {
namespace {

using host_object = CUpti_Profiler_Host_Object;

/// Where each CUpti_MetricType starts among the names.
constexpr std::array<std::size_t, 4> first_of_type{0, 5, 9, metric_count};

std::vector<const char*> names_on(const std::string& chip) {
  const bool says_op = chip == "GB202";
  return {"gpu__time_duration",
          "sm__ctas_launched",
          says_op ? "dram__bytes_op_read" : "dram__bytes_read",
          says_op ? "dram__bytes_op_write" : "dram__bytes_write",
          "dram__bytes",
          "l1tex__t_sector_hit_rate",
          "lts__t_sector_hit_rate",
          "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld",
          "smsp__sass_average_data_bytes_per_sector_mem_global_op_st",
          "dram__throughput"};
}

std::vector<const char*>& suffixes_of(std::size_t type) {
  static std::array<std::vector<const char*>, 3> suffixes{
      {{".sum", ".sum.per_second"}, {".pct", ".ratio"}, {".avg.pct_of_peak_sustained_elapsed"}}};
  return suffixes.at(type);
}

struct full_metric {
  std::size_t index;
  std::string suffix;
};

std::optional<full_metric> parse_metric(const host_object& host, const std::string& name) {
  for (std::size_t type = 0; type < CUPTI_METRIC_TYPE__COUNT; ++type) {
    for (std::size_t index = first_of_type[type]; index < first_of_type[type + 1]; ++index) {
      for (const char* suffix : suffixes_of(type)) {
        if (name == std::string{host.names[index]} + suffix) {
          return full_metric{index, suffix};
        }
      }
    }
  }
  return std::nullopt;
}

std::vector<std::uint8_t> config_of(const host_object& host) {
  std::vector<std::uint8_t> passes{host.added.upper_bound(0), host.added.end()};
  return passes.empty() ? std::vector<std::uint8_t>(1, 0) : passes;
}

double value_of(const full_metric& metric, const range_values& values) {
  if (metric.suffix == ".sum.per_second") {
    return values[metric.index] / (values[0] * 1e-9);
  }
  return values[metric.index] * (metric.suffix.find("pct") == std::string::npos ? 1 : 100);
}

}  // namespace

double measure(std::size_t metric, const range_work& work) {
  const double bytes = work.bytes_read + work.bytes_written;
  const double lookups = work.blocks > 0 ? 1 : std::nan("");
  const double peak_bytes = work.nanoseconds * 1e-9 * device_model::h100().bytes_per_second();
  return range_values{
      work.nanoseconds, work.blocks,    work.bytes_read, work.bytes_written, bytes, 0.25 * lookups,
      0.5 * lookups,    0.75 * lookups, lookups,         bytes / peak_bytes}
      .at(metric);
}

}  // namespace fake_cuda::cupti

using namespace fake_cuda::cupti;

CUptiResult cuptiProfilerHostGetSupportedChips(CUpti_Profiler_Host_GetSupportedChips_Params* p) {
  return serve(__func__, p, [&](state& cupti) {
    if (cupti.crashes_when_listing) {
      std::raise(SIGKILL);  // It leaves no core file.
    }
    static constexpr std::array chips{"GH100", "GB202"};
    p->ppChipNames = chips.data();
    p->numChips = chips.size();
    return CUPTI_SUCCESS;
  });
}

CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params* p) {
  return serve(__func__, p, [&](state& cupti) {
    const std::string chip = p->pChipName;
    if (chip != "GH100" && chip != "GB202") {
      return CUPTI_ERROR_INVALID_PARAMETER;
    }
    p->pHostObject = new CUpti_Profiler_Host_Object{names_on(chip), {}};
    ++cupti.live_objects;
    return CUPTI_SUCCESS;
  });
}

CUptiResult cuptiProfilerHostDeinitialize(CUpti_Profiler_Host_Deinitialize_Params* p) {
  return serve(__func__, p, [&](state& cupti) {
    delete p->pHostObject;
    --cupti.live_objects;
    return CUPTI_SUCCESS;
  });
}

CUptiResult cuptiProfilerHostGetBaseMetrics(CUpti_Profiler_Host_GetBaseMetrics_Params* p) {
  return serve(__func__, p, [&](state&) {
    p->ppMetricNames = &p->pHostObject->names[first_of_type.at(p->metricType)];
    p->numMetrics = first_of_type.at(p->metricType + 1) - first_of_type.at(p->metricType);
    return CUPTI_SUCCESS;
  });
}

CUptiResult cuptiProfilerHostGetSubMetrics(CUpti_Profiler_Host_GetSubMetrics_Params* p) {
  return serve(__func__, p, [&](state&) {
    if (!parse_metric(*p->pHostObject, p->pMetricName)) {
      return CUPTI_ERROR_INVALID_METRIC_NAME;  // As CUDA 12 does for a name without a suffix.
    }
    p->ppSubMetrics = suffixes_of(p->metricType).data();
    p->numOfSubmetrics = suffixes_of(p->metricType).size();
    return CUPTI_SUCCESS;
  });
}

CUptiResult cuptiProfilerHostGetMetricProperties(
    CUpti_Profiler_Host_GetMetricProperties_Params* p) {
  return serve(__func__, p, [&](state&) {
    if (!parse_metric(*p->pHostObject, p->pMetricName)) {
      return CUPTI_ERROR_INVALID_METRIC_NAME;
    }
    p->pDescription = "a fake\nmetric";
    return CUPTI_SUCCESS;
  });
}

CUptiResult cuptiProfilerHostConfigAddMetrics(CUpti_Profiler_Host_ConfigAddMetrics_Params* p) {
  return serve(__func__, p, [&](state&) {
    for (std::size_t i = 0; i < p->numMetrics; ++i) {
      const auto metric = parse_metric(*p->pHostObject, p->ppMetricNames[i]);
      if (!metric) {
        return CUPTI_ERROR_INVALID_PARAMETER;
      }
      p->pHostObject->added.insert(static_cast<std::uint8_t>(metric->index));
    }
    return CUPTI_SUCCESS;
  });
}

CUptiResult cuptiProfilerHostGetConfigImageSize(CUpti_Profiler_Host_GetConfigImageSize_Params* p) {
  return serve(__func__, p, [&](state&) {
    p->configImageSize = config_of(*p->pHostObject).size();
    return CUPTI_SUCCESS;
  });
}

CUptiResult cuptiProfilerHostGetConfigImage(CUpti_Profiler_Host_GetConfigImage_Params* p) {
  return serve(__func__, p, [&](state&) {
    const auto config = config_of(*p->pHostObject);
    if (p->configImageSize != config.size()) {
      return CUPTI_ERROR_INVALID_PARAMETER;
    }
    std::copy(config.begin(), config.end(), p->pConfigImage);
    return CUPTI_SUCCESS;
  });
}

CUptiResult cuptiProfilerHostGetNumOfPasses(CUpti_Profiler_Host_GetNumOfPasses_Params* p) {
  return serve(__func__, p, [&](state&) {
    p->numOfPasses = p->configImageSize;
    return CUPTI_SUCCESS;
  });
}

CUptiResult cuptiProfilerHostEvaluateToGpuValues(
    CUpti_Profiler_Host_EvaluateToGpuValues_Params* p) {
  return serve(__func__, p, [&](state&) {
    if (counter_data_bytes(p->rangeIndex + 1) > p->counterDataImageSize) {
      return CUPTI_ERROR_INVALID_PARAMETER;
    }
    range_values values{};
    std::memcpy(&values, p->pCounterDataImage + counter_data_bytes(p->rangeIndex), sizeof values);
    for (std::size_t i = 0; i < p->numMetrics; ++i) {
      const auto metric = parse_metric(*p->pHostObject, p->ppMetricNames[i]);
      if (!metric) {
        return CUPTI_ERROR_INVALID_METRIC_NAME;
      }
      p->pMetricValues[i] = value_of(*metric, values);
    }
    return CUPTI_SUCCESS;
  });
}

#endif
