#include "nvbench_like/plan/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/plan/name_filter.hpp"

namespace nvbench::internal {
namespace {

std::size_t find_benchmark(const std::string& text, const std::vector<std::string>& names) {
  if (const auto found = std::find(names.begin(), names.end(), text); found != names.end()) {
    return static_cast<std::size_t>(found - names.begin());
  }
  std::size_t index = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, index);
  const bool is_index = stop == end && error == std::errc{};
  if (is_index && index < names.size()) {
    return index;
  }
  const auto range = is_index ? fmt::format(" (the last index is {})", names.size() - 1) : "";
  throw usage_error{
      fmt::format("there is no benchmark '{}'{}{}", text, range, suggest(text, names))};
}

std::vector<selected_benchmark> filtered(const std::vector<selected_benchmark>& selected,
                                         const std::string& pattern,
                                         const std::vector<std::string>& names) {
  const name_filter filter{pattern};
  std::vector<selected_benchmark> kept;
  std::vector<std::string> passed_over;
  for (const auto& choice : selected) {
    if (filter.matches(names[choice.registration])) {
      kept.push_back(choice);
    } else {
      passed_over.push_back(names[choice.registration]);
    }
  }
  if (kept.empty()) {
    throw usage_error{"it matches no selected benchmark" + suggest(pattern, passed_over)};
  }
  return kept;
}

}  // namespace

std::vector<selected_benchmark> select_benchmarks(
    const request& wanted, const std::vector<const benchmark_spec*>& registered) {
  if (registered.empty()) {
    throw usage_error{"this program has no benchmarks; --help shows what else it can do"};
  }
  static const request_scope no_flags;
  std::vector<std::string> names;
  std::vector<selected_benchmark> selected;
  for (const benchmark_spec* spec : registered) {
    if (wanted.selections.empty()) {
      selected.push_back({names.size(), &no_flags});
    }
    names.push_back(spec->name);
  }
  for (const auto& scope : wanted.selections) {
    selected.push_back({find_benchmark(scope.benchmark, names), &scope});
  }
  if (!wanted.filter) {
    return selected;
  }
  return in_context("--filter " + *wanted.filter,
                    [&] { return filtered(selected, *wanted.filter, names); });
}

}  // namespace nvbench::internal
