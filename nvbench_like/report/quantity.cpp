#include "nvbench_like/report/quantity.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "nvbench_like/analyse/summaries.hpp"

namespace nvbench::internal {
namespace {

struct quantity_format {
  std::string_view hint;
  std::string_view csv_suffix;
  int decimals;
  std::array<display_unit, 6> units;  ///< Rising. Those left over have no symbol.
};

// clang-format off
/// In the order of the enumerators.
constexpr std::array<quantity_format, 11> quantity_formats{{
    {"", "", 0, {}},
    {"duration", " (sec)", 3, {{{1e-9, " ns"}, {1e-6, " us"}, {1e-3, " ms"}, {1, " s"}}}},
    {"item_rate", " (elem/sec)", 3,
     {{{1, ""}, {1e3, "K"}, {1e6, "M"}, {1e9, "G"}, {1e12, "T"}, {1e15, "P"}}}},
    {"bytes", " (bytes)", 3, {{{1, " B"}, {0x1p10, " KiB"}, {0x1p20, " MiB"}, {0x1p30, " GiB"}}}},
    {"byte_rate", " (bytes/sec)", 3,
     {{{1, " B/s"}, {1e3, " KB/s"}, {1e6, " MB/s"}, {1e9, " GB/s"}, {1e12, " TB/s"},
       {1e15, " PB/s"}}}},
    {"frequency", "", 3, {{{1, " Hz"}, {1e3, " KHz"}, {1e6, " MHz"}, {1e9, " GHz"}}}},
    {"sample_size", "", 0, {{{1, "x"}}}},
    {"percentage", "", 2, {{{0.01, "%"}}}},
    {"ratio", "", 3, {{{1, "x"}}}},
    {"energy", " (J)", 3, {{{1e-9, " nJ"}, {1e-6, " uJ"}, {1e-3, " mJ"}, {1, " J"}, {1e3, " kJ"}}}},
    {"power", " (W)", 3, {{{1, " W"}, {1e3, " kW"}}}},
}};
// clang-format on

const quantity_format& format_of(quantity kind) {
  return quantity_formats.at(static_cast<std::size_t>(kind));
}

}  // namespace

quantity quantity_of(std::string_view hint) {
  for (std::size_t i = 0; i < quantity_formats.size(); ++i) {
    if (quantity_formats[i].hint == hint) {
      return static_cast<quantity>(i);
    }
  }
  return quantity::other;
}

std::string_view csv_suffix(quantity kind) { return format_of(kind).csv_suffix; }

display_unit unit_for(quantity kind, double magnitude) {
  const auto& units = format_of(kind).units;
  display_unit chosen = units.front();
  for (const auto& unit : units) {
    if (!unit.symbol.empty() && magnitude >= unit.size) {
      chosen = unit;
    }
  }
  return chosen;
}

std::string readable_text(quantity kind, const named_values::value_type& value) {
  const auto number = number_in(value);
  const bool is_real = std::holds_alternative<float64_t>(value);
  if (!number || (kind == quantity::other && !is_real)) {
    return exact_text(value);
  }
  if (kind == quantity::other) {
    return fmt::format("{:.5g}", *number);
  }
  const display_unit unit = unit_for(kind, std::abs(*number));
  if (kind == quantity::sample_size) {
    return exact_text(value).append(unit.symbol);
  }
  return fmt::format("{:.{}f}{}", *number / unit.size, format_of(kind).decimals, unit.symbol);
}

}  // namespace nvbench::internal
