#include "nvbench_like/core/named_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "nvbench_like/core/errors.hpp"

namespace nvbench {
namespace {

template <typename Entries>
auto find_entry(Entries& entries, std::string_view name) {
  return std::find_if(entries.begin(), entries.end(),
                      [name](const named_values::entry& entry) { return entry.first == name; });
}

template <typename T>
const T& get_as(const named_values& values, std::string_view name) {
  const auto& value = values.get_value(name);
  if (const T* typed = std::get_if<T>(&value)) {
    return *typed;
  }
  throw internal::usage_error{fmt::format("'{}' is of type {}, not {}", name,
                                          internal::type_name(value), internal::type_name(T{}))};
}

}  // namespace

named_values::named_values() = default;
named_values::named_values(const named_values&) = default;
named_values::named_values(named_values&&) noexcept = default;
named_values& named_values::operator=(const named_values&) = default;
named_values& named_values::operator=(named_values&&) noexcept = default;
named_values::~named_values() = default;

named_values::named_values(std::initializer_list<entry> entries) {
  for (const auto& [name, value] : entries) {
    set_value(name, value);
  }
}

void named_values::set_value(std::string name, value_type value) {
  if (const auto found = find_entry(m_entries, name); found != m_entries.end()) {
    found->second = std::move(value);
  } else {
    if (m_entries.empty()) {
      m_entries.reserve(5);  // A summary's usual keys.
    }
    m_entries.emplace_back(std::move(name), std::move(value));
  }
}

void named_values::set_int64(std::string name, int64_t value) { set_value(std::move(name), value); }

void named_values::set_float64(std::string name, float64_t value) {
  set_value(std::move(name), value);
}

void named_values::set_string(std::string name, std::string value) {
  set_value(std::move(name), std::move(value));
}

void named_values::append(const named_values& other) {
  for (const auto& [name, value] : other) {
    set_value(name, value);
  }
}

void named_values::remove_value(std::string_view name) {
  if (const auto found = find_entry(m_entries, name); found != m_entries.end()) {
    m_entries.erase(found);
  }
}

void named_values::clear() { m_entries.clear(); }

const named_values::value_type& named_values::get_value(std::string_view name) const {
  if (const auto* value = internal::find_value(*this, name)) {
    return *value;
  }
  throw internal::usage_error{
      fmt::format("no value is named '{}'{}", name, internal::suggest(name, get_names()))};
}

int64_t named_values::get_int64(std::string_view name) const {
  return get_as<int64_t>(*this, name);
}

float64_t named_values::get_float64(std::string_view name) const {
  return get_as<float64_t>(*this, name);
}

const std::string& named_values::get_string(std::string_view name) const {
  return get_as<std::string>(*this, name);
}

std::size_t named_values::get_size() const { return m_entries.size(); }

const named_values::entry* named_values::begin() const { return m_entries.data(); }

const named_values::entry* named_values::end() const { return begin() + get_size(); }

bool named_values::has_value(std::string_view name) const {
  return internal::find_value(*this, name) != nullptr;
}

named_values::type named_values::get_type(std::string_view name) const {
  return static_cast<type>(get_value(name).index());
}

std::vector<std::string> named_values::get_names() const {
  std::vector<std::string> names;
  names.reserve(m_entries.size());
  for (const auto& item : m_entries) {
    names.push_back(item.first);
  }
  return names;
}

namespace internal {

std::string_view type_name(const named_values::value_type& value) {
  constexpr std::array<std::string_view, 3> names{"int64", "float64", "string"};
  return names.at(value.index());
}

std::string exact_text(const named_values::value_type& value) {
  return std::visit([](const auto& held) { return fmt::to_string(held); }, value);
}

const named_values::value_type* find_value(const named_values& values, std::string_view name) {
  const auto found = find_entry(values, name);
  return found == values.end() ? nullptr : &found->second;
}

}  // namespace internal
}  // namespace nvbench
