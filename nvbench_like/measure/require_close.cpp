#include "nvbench_like/measure/require_close.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/gpu/discovery.hpp"
#include "nvbench_like/gpu/runtime.hpp"

namespace nvbench::internal {
namespace {

/// Reads an array a piece at a time, wherever it lies.
class element_reader {
public:
  element_reader(const void* array, std::size_t count, element_type type)
      : m_array{static_cast<const char*>(array)}, m_count{count}, m_type{type} {}

  /// Ask for each index in turn.
  long double at(std::size_t index) {
    constexpr std::size_t piece = 1 << 20;
    if (gpus_discovered_so_far().records.empty()) {
      return m_type.read(m_array + index * m_type.size);
    }
    if (index % piece == 0) {
      m_piece.resize(std::min(piece, m_count - index) * m_type.size);
      copy_from_anywhere(m_piece.data(), m_array + index * m_type.size, m_piece.size());
    }
    return m_type.read(&m_piece[index % piece * m_type.size]);
  }

private:
  const char* m_array;
  std::size_t m_count;
  element_type m_type;
  std::vector<char> m_piece;
};

}  // namespace

void require_close(const void* got, const void* want, std::size_t count, element_type type,
                   double relative, double absolute) {
  if (count == 0 || got == want) {
    throw usage_error{"require_close could not fail: it needs two arrays, of one element or more"};
  }
  element_reader outputs{got, count, type};
  element_reader references{want, count, type};
  std::size_t wrong = 0;
  long double worst_excess = 0;
  std::string worst;
  for (std::size_t i = 0; i < count; ++i) {
    const long double output = outputs.at(i);
    const long double reference = references.at(i);
    const long double excess =
        std::abs(output - reference) - absolute - relative * std::abs(reference);
    if (output == reference || excess <= 0) {
      continue;
    }
    ++wrong;
    if (const long double size = std::isnan(excess) ? HUGE_VALL : excess; size > worst_excess) {
      worst_excess = size;
      const int digits = type.size < 8 ? 10 : 19;
      worst = fmt::format("[{}] is {:.{}g}, not {:.{}g}", i, output, digits, reference, digits);
    }
  }
  if (wrong > 0) {
    throw std::runtime_error{fmt::format(
        "verification failed: {} of {} elements differ; at worst, {}", wrong, count, worst)};
  }
}

}  // namespace nvbench::internal
