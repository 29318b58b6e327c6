// The members of `state` that declare amounts of work, and add or find summaries.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "nvbench_like/bench/state.hpp"
#include "nvbench_like/core/axis.hpp"
#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/core/metrics.hpp"
#include "nvbench_like/measure/trial.hpp"

namespace nvbench {
namespace {

using internal::usage_error;

void add_amount_column(internal::trial& running, std::string_view family, const std::string& column,
                       std::string_view hint, std::size_t amount) {
  running.has_new_counts = true;
  if (!column.empty()) {
    running.add(internal::make_summary(fmt::format("nv/{}/{}", family, column), column, hint, "",
                                       static_cast<int64_t>(amount)));
  }
}

/// Code that reads a mean GPU time after `exec` must survive the flags that NVBench lacks or that
/// take one sample, so it gets the nearest time that was measured.
const summary* stand_in_for(std::string_view tag, const internal::result& outcome) {
  const internal::settings& config = outcome.settings;
  const bool is_cold = tag == "nv/cold/time/gpu/mean" || tag == "GPU Time";
  const bool is_batch = tag == "nv/batch/time/gpu/mean" || tag == "Batch GPU";
  if (runs_once(config)) {
    return is_batch ? internal::find_summary(outcome.summaries, "nv/cold/time/gpu/mean") : nullptr;
  }
  return config.timer == "cupti" && (is_cold || is_batch)
             ? internal::find_summary(outcome.summaries, "nv/trace/time/span/mean")
             : nullptr;
}

}  // namespace

void state::add_element_count(std::size_t elements, const std::string& column) {
  m_trial->size.elements += elements;
  add_amount_column(*m_trial, "element_count", column, "", elements);
}

void state::add_global_memory_reads(std::size_t bytes, const std::string& column) {
  m_trial->size.bytes += bytes;
  add_amount_column(*m_trial, "gmem/reads", column, "bytes", bytes);
}

void state::add_global_memory_writes(std::size_t bytes, const std::string& column) {
  m_trial->size.bytes += bytes;
  add_amount_column(*m_trial, "gmem/writes", column, "bytes", bytes);
}

void state::add_counter(const std::string& name, float64_t amount, const std::string& unit) {
  internal::check_name("counter name", name);
  if (name.empty() || !std::isfinite(amount)) {
    throw usage_error{
        fmt::format("a counter needs a name and a finite amount, not '{}' and {}", name, amount)};
  }
  auto& counters = m_trial->counters;
  auto found = std::find_if(counters.begin(), counters.end(),
                            [&](const internal::counter& item) { return item.name == name; });
  if (found == counters.end()) {
    found = counters.insert(found, {name, unit.empty() ? name : unit, 0});
    add_summary(internal::make_summary("nv/counter/" + name, "", "", "The amount per launch", 0.0))
        .set_string("unit", found->unit);
  } else if (!unit.empty() && unit != found->unit) {
    throw usage_error{fmt::format("the counter '{}' is in '{}', so '{}' cannot be added to it",
                                  name, found->unit, unit)};
  }
  found->amount += amount;
  get_summary("nv/counter/" + name).set_float64("value", found->amount);
  m_trial->has_new_counts = true;
}

void state::set_element_count(std::size_t elements) {
  m_trial->size.elements = 0;
  add_element_count(elements);
}

void state::set_global_memory_rw_bytes(std::size_t bytes) {
  m_trial->size.bytes = 0;
  add_global_memory_reads(bytes);
}

std::size_t state::get_element_count() const { return m_trial->size.elements; }

std::size_t state::get_global_memory_rw_bytes() const { return m_trial->size.bytes; }

void state::add_buffer_size(std::size_t bytes, std::string tag, const std::string& column,
                            const std::string& description) {
  add_summary(internal::make_summary(std::move(tag), column, "bytes", description,
                                     static_cast<int64_t>(bytes)));
}

summary& state::add_summary(std::string tag) { return add_summary(summary{std::move(tag)}); }

summary& state::add_summary(summary item) { return get_summaries().emplace_back(std::move(item)); }

summary& state::get_summary(std::string_view tag) {
  return const_cast<summary&>(std::as_const(*this).get_summary(tag));
}

const summary& state::get_summary(std::string_view tag) const {
  if (const summary* found = internal::find_summary(get_summaries(), tag)) {
    return *found;
  }
  std::vector<std::string> tags;
  for (const summary& item : get_summaries()) {
    const auto* name = std::get_if<std::string>(internal::find_value(item, "name"));
    if (name != nullptr && *name == tag) {
      return item;
    }
    tags.push_back(item.get_tag());
  }
  if (const summary* found = stand_in_for(tag, m_trial->outcome)) {
    return *found;
  }
  throw usage_error{
      fmt::format("no summary has the tag or name '{}'{}", tag, internal::suggest(tag, tags))};
}

std::vector<summary>& state::get_summaries() { return m_trial->outcome.summaries; }

const std::vector<summary>& state::get_summaries() const { return m_trial->outcome.summaries; }

}  // namespace nvbench
