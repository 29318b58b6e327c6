#pragma once

#include <string>
#include <string_view>

#include "nvbench_like/core/named_values.hpp"

namespace nvbench::internal {

/// What a number measures. The enumerators are named for the hints of summaries.
enum class quantity : unsigned char {
  other,
  duration,
  item_rate,
  bytes,
  byte_rate,
  frequency,
  sample_size,
  percentage,
  ratio,
  energy,
  power,
};

/// `other` for an unknown hint.
quantity quantity_of(std::string_view hint);

/// What follows a header in CSV, such as " (sec)".
std::string_view csv_suffix(quantity kind);

struct display_unit {
  double size = 1;
  std::string_view symbol;  ///< With its leading space, if it has one.
};

/// The largest unit that `magnitude` fills, or else the smallest.
display_unit unit_for(quantity kind, double magnitude);

/// As in NVBench's Markdown, such as "1.234 us". A string stays as it is, whatever `kind` says.
std::string readable_text(quantity kind, const named_values::value_type& value);

}  // namespace nvbench::internal
