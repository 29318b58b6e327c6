#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nvbench_like/core/named_values.hpp"

/// The lines of a journal that are not a state's own, and the checksum that ends a line.
/// docs/resilience.md gives the format.
namespace nvbench::internal {

inline constexpr int journal_format = 1;

struct journal_header {
  int format = journal_format;
  std::string build;
  std::string plan;     ///< A fingerprint of the states of this process and their settings.
  std::string devices;  ///< Their ids and models.
  std::string time;
  std::size_t states = 0;
  bool keeps_all_samples = false;
};

std::string header_line(const journal_header& header);
std::optional<journal_header> parse_header(std::string_view line);

/// Closes an object that lacks its last brace with a checksum, as every line but the header ends.
std::string sealed(std::string open_object);
bool is_intact(std::string_view line);

/// Most states of a benchmark have the same summaries but for their values. A layout is that
/// common part, and is stored once.
struct journal_layout {
  std::uint64_t key = 0;
  std::vector<summary> summaries;
};

/// It is the same throughout one binary.
std::uint64_t layout_key(const std::vector<summary>& summaries);
std::string layout_line(std::uint64_t key, const std::vector<summary>& summaries);
std::optional<journal_layout> parse_layout(std::string_view line);

}  // namespace nvbench::internal
