#include "nvbench_like/core/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "nvbench_like/core/result.hpp"

namespace nvbench::internal {

summary make_summary(std::string tag, std::string_view column, std::string_view hint,
                     std::string_view description, named_values::value_type value) {
  summary item{std::move(tag)};
  if (!column.empty()) {
    item.set_string("name", std::string{column});
  }
  if (!hint.empty()) {
    item.set_string("hint", std::string{hint});
  }
  if (!description.empty()) {
    item.set_string("description", std::string{description});
  }
  item.set_value("value", std::move(value));
  if (column.empty()) {
    item.set_string("hide", "Not a column");
  }
  return item;
}

void add_interval(std::vector<summary>& summaries, std::string_view tag, std::string_view column,
                  std::string_view hint, std::string_view description, const interval& value) {
  const std::string typical = fmt::format("{}/typical", tag);
  summaries.push_back(make_summary(typical, column, hint, description, value.typical));
  summaries.push_back(make_summary(typical + "/low", "", hint, "", value.low));
  summaries.push_back(make_summary(typical + "/high", "", hint, "", value.high));
}

std::optional<double> number_in(const named_values::value_type& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    return static_cast<double>(*integer);
  }
  const auto* real = std::get_if<float64_t>(&value);
  return real != nullptr ? std::optional{*real} : std::nullopt;
}

std::optional<double> find_number(const std::vector<summary>& summaries, std::string_view tag) {
  const summary* item = find_summary(summaries, tag);
  const auto* value = item != nullptr ? find_value(*item, "value") : nullptr;
  return value != nullptr ? number_in(*value) : std::nullopt;
}

std::optional<interval> find_interval(const std::vector<summary>& summaries, std::string_view tag) {
  const std::string typical = fmt::format("{}/typical", tag);
  const auto middle = find_number(summaries, typical);
  if (!middle) {
    return std::nullopt;
  }
  return interval{*middle, find_number(summaries, typical + "/low").value_or(*middle),
                  find_number(summaries, typical + "/high").value_or(*middle)};
}

std::string_view headline_tag(const std::vector<summary>& summaries) {
  for (const std::string_view tag : {times::cold, times::span, times::host}) {
    if (find_interval(summaries, tag)) {
      return tag;
    }
  }
  return {};
}

bool is_addition(std::string_view tag) {
  constexpr std::array<std::string_view, 12> families{
      "nv/trace/",     "nv/phase/",      "nv/counter/",       "nv/speedup/",
      "nv/memory/",    "nv/sustained/",  "nv/conditions/",    "nv/batch/bw/",
      "nv/cold/rate/", "nv/batch/rate/", "nv/cpu_only/rate/", "nv/cpu_only/calls"};
  const auto starts_with = [tag](std::string_view text) {
    return tag.substr(0, text.size()) == text;
  };
  const auto is_typical = [&](std::string_view time) {
    return starts_with(time) && tag.substr(time.size(), 8) == "/typical";
  };
  return std::any_of(families.begin(), families.end(), starts_with) || is_typical(times::cold) ||
         is_typical(times::batch) || is_typical(times::host);
}

}  // namespace nvbench::internal
