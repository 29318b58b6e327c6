#include "nvbench_like/report/terminal_speedups.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nvbench_like/analyse/time_writer.hpp"

namespace nvbench::internal {
namespace {

std::string sentence_of(std::string candidate, std::string baseline, interval ratio) {
  if (ratio.low <= 1 && 1 <= ratio.high) {
    return fmt::format("{} and {} cannot be told apart ({:.3f}× ± {:.3f})", candidate, baseline,
                       ratio.typical, (ratio.high - ratio.low) / 2);
  }
  if (ratio.typical < 1) {
    std::swap(candidate, baseline);
    ratio = {1 / ratio.typical, 1 / ratio.high, 1 / ratio.low};
  }
  const int decimals = ratio.typical < 1.1 ? 3 : 2;
  const double margin = std::max((ratio.high - ratio.low) / 2, decimals == 3 ? 0.001 : 0.01);
  return fmt::format("{} is {:.{}f}× ± {:.{}f} as fast as {}", candidate, ratio.typical, decimals,
                     margin, decimals, baseline);
}

}  // namespace

void speedup_sentences::add(std::size_t job_position, const state_result& outcome) {
  constexpr std::size_t most_sentences = 24;
  if (m_sentences.size() >= most_sentences) {
    return;
  }
  for (const auto& [baseline, candidate] : compared_headlines(outcome.times)) {
    if (candidate->count > 1) {
      m_sentences.emplace_back(
          job_position,
          sentence_of(candidate->key.candidate, baseline->key.candidate, *candidate->speedup));
    }
  }
}

void speedup_sentences::print(const screen& view, const section_axes& axes) const {
  for (const auto& [position, sentence] : m_sentences) {
    const std::string state = axes.varying_values(position);
    const std::string line = state + (state.empty() ? "" : ": ") + printable(sentence);
    put(view.out, "  " + wrapped(line, 2, view.width) + '\n');
  }
  put(view.out, m_sentences.empty() ? "" : "\n");
}

}  // namespace nvbench::internal
