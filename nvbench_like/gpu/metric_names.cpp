#include "nvbench_like/gpu/metric_names.hpp"

#include "nvbench_like/gpu/cupti_library.hpp"

#ifdef NVBENCH_HAS_RANGE_PROFILER

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string_view>

#include "nvbench_like/core/errors.hpp"

namespace nvbench::internal {
namespace {

bool can_schedule(const chip_model& chip, const std::vector<std::string>& metrics) {
  return metric_host{chip}.schedule(metrics).has_value();
}

/// GB202 and its kin say dram__bytes_op_read where other chips say dram__bytes_read.
std::optional<std::string> other_dram_spelling(std::string name) {
  if (name.rfind("dram__", 0) != 0) {
    return std::nullopt;
  }
  if (const auto at = name.find("_op_"); at != std::string::npos) {
    return name.erase(at, 3);
  }
  const auto at = std::min(name.find("_read"), name.find("_write"));
  return at == std::string::npos ? std::nullopt : std::optional{name.insert(at, "_op")};
}

std::optional<std::string> name_on_chip(const chip_model& chip, const std::string& asked) {
  if (can_schedule(chip, {asked})) {
    return asked;
  }
  const auto other = other_dram_spelling(asked);
  return other && can_schedule(chip, {*other}) ? other : std::nullopt;
}

std::string explain_suffix(const metric_host& host, const base_metric& base,
                           const std::string& stem, const std::string& suffix) {
  if (suffix.empty()) {
    return fmt::format("Metric '{0}' needs a suffix; did you mean '{0}{1}'?", stem,
                       usual_suffix(base.kind));
  }
  const std::vector<std::string> known = host.suffixes(base);
  if (std::find(known.begin(), known.end(), suffix) != known.end()) {
    return fmt::format("Metric '{}{}' cannot be collected on this device.", stem, suffix);
  }
  return fmt::format("Metric '{}' has no suffix '{}'{}", stem, suffix, suggest(suffix, known));
}

std::string explain_metric(const chip_model& chip, const metric_host& host,
                           const std::vector<base_metric>& bases, const std::string& asked) {
  // Some names have dots before the unit too, as in LTS.TriageCompute.lts__t_sectors.
  const std::size_t unit_end = asked.find("__");
  const std::string stem =
      asked.substr(0, asked.find('.', unit_end == std::string::npos ? 0 : unit_end));
  const auto other_stem = other_dram_spelling(stem);
  std::vector<std::string> stems;
  for (const base_metric& base : bases) {
    if (base.name == stem || base.name == other_stem) {
      return explain_suffix(host, base, stem, asked.substr(stem.size()));
    }
    stems.push_back(base.name);
  }
  // A few names out of thousands would be no help, so only near ones are offered.
  const std::string advice = suggest(stem, stems);
  return fmt::format("{0} has no metric '{1}'{2} See --list-metrics {0}.", chip.name, stem,
                     advice.find("did you mean") == std::string::npos ? "." : advice);
}

std::vector<std::string> explain_metrics(const chip_model& chip, std::vector<std::string> names) {
  if (!names.empty()) {
    const metric_host host{chip};
    const std::vector<base_metric> bases = host.base_metrics();
    for (std::string& name : names) {
      name = explain_metric(chip, host, bases, name);
    }
  }
  return names;
}

}  // namespace

resolved_metrics resolve_metrics(const chip_model& chip, const std::vector<std::string>& asked) {
  const bool all_exist = can_schedule(chip, asked);
  std::vector<resolved_metric> found;
  std::vector<std::string> unknown;
  std::set<std::string_view> seen;
  for (const std::string& name : asked) {
    if (!seen.insert(name).second) {
      continue;
    }
    if (const auto on_chip = all_exist ? name : name_on_chip(chip, name)) {
      found.push_back({name, *on_chip});
    } else {
      unknown.push_back(name);
    }
  }
  return {std::move(found), explain_metrics(chip, std::move(unknown))};
}

bool is_additive_metric(const std::string& name) {
  const std::string last = name.substr(name.rfind('.') + 1);
  return last == "sum" || last == "avg" || last == "min" || last == "max" ||
         last == "peak_sustained_active" || last == "peak_sustained_elapsed";
}

}  // namespace nvbench::internal

#endif
