#pragma once

#include <array>
#include <string_view>

namespace nvbench::internal {

/// A metric that NVBench has a `collect_` call and a column for. CUPTI gives it in percent.
struct classic_metric {
  std::string_view name;
  std::string_view column;
};

inline constexpr classic_metric dram_throughput{
    "dram__throughput.avg.pct_of_peak_sustained_elapsed", "HBWPeak"};
inline constexpr classic_metric load_efficiency{
    "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct", "LoadEff"};
inline constexpr classic_metric store_efficiency{
    "smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct", "StoreEff"};
inline constexpr classic_metric l1_hit_rate{"l1tex__t_sector_hit_rate.pct", "L1HitRate"};
inline constexpr classic_metric l2_hit_rate{"lts__t_sector_hit_rate.pct", "L2HitRate"};

inline constexpr std::array classic_metrics{dram_throughput, load_efficiency, store_efficiency,
                                            l1_hit_rate, l2_hit_rate};

}  // namespace nvbench::internal
