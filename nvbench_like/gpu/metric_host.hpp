#pragma once

// The side of CUPTI's counters that needs no device. It exists only with the range profiler.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

struct CUpti_Profiler_Host_Object;

namespace nvbench::internal {

/// One of CUPTI's opaque images.
using cupti_image = std::vector<std::uint8_t>;

/// In the order of CUpti_MetricType.
enum class metric_kind { counter, ratio, throughput };

/// A metric without its suffix, such as dram__bytes.
struct base_metric {
  std::string name;
  metric_kind kind;
};

struct chip_model {
  std::string name;          ///< Such as GH100.
  cupti_image availability;  ///< The counters of one device; empty for all that the chip has.
};

/// How to program the counters for some metrics.
struct counter_schedule {
  cupti_image config;
  std::size_t passes = 0;
};

/// CUDA 12's CUPTI knows no metric without a suffix, even when asked for its suffixes.
const char* usual_suffix(metric_kind kind);

std::vector<std::string> supported_chips();

/// The form in which CUPTI takes names. It points into `names`.
std::vector<const char*> c_strings(const std::vector<std::string>& names);

/// What CUPTI knows of one chip's metrics. Failures throw unavailable_error.
class metric_host {
public:
  /// `chip` must outlive it.
  explicit metric_host(const chip_model& chip);
  ~metric_host();
  metric_host(const metric_host&) = delete;
  metric_host& operator=(const metric_host&) = delete;

  [[nodiscard]] std::vector<base_metric> base_metrics() const;
  /// What may follow the name, such as ".sum" and ".sum.per_second".
  [[nodiscard]] std::vector<std::string> suffixes(const base_metric& metric) const;
  [[nodiscard]] std::string description(const base_metric& metric) const;

  /// Nothing if CUPTI rejects one of the names. Metrics add up, so call it once for each host.
  std::optional<counter_schedule> schedule(const std::vector<std::string>& metrics);

  [[nodiscard]] std::vector<double> evaluate(const cupti_image& counter_data, std::size_t range,
                                             const std::vector<std::string>& metrics) const;

private:
  CUpti_Profiler_Host_Object* m_object = nullptr;
};

}  // namespace nvbench::internal
