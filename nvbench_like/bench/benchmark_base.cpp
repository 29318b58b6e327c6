#include "nvbench_like/bench/benchmark_base.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nvbench_like/core/benchmark_spec.hpp"
#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/core/setting_fields.hpp"
#include "nvbench_like/gpu/discovery.hpp"

namespace nvbench {
namespace {

axis_base make_type_axis(const std::vector<internal::type_label>& labels, std::size_t position,
                         std::size_t count) {
  constexpr std::string_view letters = "TUVW";
  std::vector<std::string> input_strings;
  std::vector<std::string> descriptions;
  for (const auto& label : labels) {
    input_strings.push_back(label.input_string());
    descriptions.push_back(label.description());
  }
  return {count <= letters.size() ? std::string{letters[position]} : fmt::format("T{}", position),
          std::move(input_strings), std::move(descriptions)};
}

}  // namespace

internal::generator_family::generator_family(
    void* owned_source, void (*destroy_source)(void*),
    std::initializer_list<std::initializer_list<type_label>> labels,
    std::initializer_list<generator_ops> ops, cudaError_t (*take_error)(),
    std::initializer_list<int> architectures)
    : source{owned_source, destroy_source},
      type_axes(labels.begin(), labels.end()),
      combinations{ops},
      take_launch_error{take_error} {
  note_architectures(architectures);
}

internal::generator_family::generator_family(const generator_family&) = default;
internal::generator_family::generator_family(generator_family&&) noexcept = default;
internal::generator_family::~generator_family() = default;

benchmark_base::benchmark_base(internal::generator_family generators)
    : m_spec{std::make_shared<internal::benchmark_spec>()}, m_generators{std::move(generators)} {
  const auto& type_axes = m_generators.type_axes;
  for (std::size_t i = 0; i < type_axes.size(); ++i) {
    get_axes().get_axes().push_back(make_type_axis(type_axes[i], i, type_axes.size()));
  }
  const auto& combinations = m_generators.combinations;
  const auto is_kept = [](const internal::generator_ops& ops) { return ops.run != nullptr; };
  if (!std::all_of(combinations.begin(), combinations.end(), is_kept)) {
    m_spec->instantiated.resize(combinations.size());
    std::transform(combinations.begin(), combinations.end(), m_spec->instantiated.begin(), is_kept);
  }
}

benchmark_base::benchmark_base(const benchmark_base& other)
    : m_spec{std::make_shared<internal::benchmark_spec>(*other.m_spec)},
      m_generators{other.m_generators} {}

benchmark_base::~benchmark_base() = default;

const std::string& benchmark_base::get_name() const { return m_spec->name; }
bool benchmark_base::get_is_cpu_only() const { return m_spec->is_cpu_only; }
const axes_metadata& benchmark_base::get_axes() const { return m_spec->axes; }
axes_metadata& benchmark_base::get_axes() { return m_spec->axes; }
internal::settings& benchmark_base::own_settings() { return m_spec->settings; }

std::unique_ptr<benchmark_base> benchmark_base::clone() const {
  return std::unique_ptr<benchmark_base>{new benchmark_base{*this}};
}

template <typename Change>
benchmark_base& benchmark_base::attempt(Change change) {
  try {
    change();
  } catch (const internal::usage_error& error) {
    m_spec->mistakes.emplace_back(error.what());
  }
  return *this;
}

void benchmark_base::change_setting(std::string_view key, const named_values::value_type& value) {
  const auto change = [&] { internal::find_setting(key).set(m_spec->settings, value); };
  if (key == "batch_target_time") {
    change();  // NVBench promises that this one throws.
  } else {
    attempt(change);
  }
}

benchmark_base& benchmark_base::set_name(std::string name) {
  m_spec->name = std::move(name);
  return *this;
}

benchmark_base& benchmark_base::set_is_cpu_only(bool is_cpu_only) {
  m_spec->is_cpu_only = is_cpu_only;
  return *this;
}

benchmark_base& benchmark_base::add_int64_axis(std::string name, std::vector<int64_t> values,
                                               int64_axis_flags flags) {
  return attempt(
      [&] { get_axes().get_axes().emplace_back(std::move(name), std::move(values), flags); });
}

benchmark_base& benchmark_base::add_int64_power_of_two_axis(std::string name,
                                                            std::vector<int64_t> exponents) {
  return add_int64_axis(std::move(name), std::move(exponents), int64_axis_flags::power_of_two);
}

benchmark_base& benchmark_base::add_float64_axis(std::string name, std::vector<float64_t> values) {
  return attempt([&] { get_axes().get_axes().emplace_back(std::move(name), std::move(values)); });
}

benchmark_base& benchmark_base::add_string_axis(std::string name, std::vector<std::string> values) {
  return attempt([&] { get_axes().get_axes().emplace_back(std::move(name), std::move(values)); });
}

benchmark_base& benchmark_base::set_type_axes_names(std::vector<std::string> names) {
  return attempt([&] {
    if (names.size() != m_generators.type_axes.size()) {
      throw internal::usage_error{fmt::format("set_type_axes_names has {} names for {} type axes",
                                              names.size(), m_generators.type_axes.size())};
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
      get_axes().get_axes()[i].set_name(std::move(names[i]));
    }
  });
}

benchmark_base& benchmark_base::zip_axes(std::vector<std::string> names) {
  m_spec->zips.push_back(std::move(names));
  return *this;
}

benchmark_base& benchmark_base::add_constraint(std::function<bool(const named_values&)> keep) {
  m_spec->constraints.push_back(std::move(keep));
  return *this;
}

benchmark_base& benchmark_base::set_off_by_default(const std::string& axis,
                                                   const std::vector<std::string>& values) {
  for (const std::string& value : values) {
    m_spec->off_by_default.push_back({axis, value});
  }
  return *this;
}

benchmark_base& benchmark_base::set_baseline(std::string axis, std::string value) {
  m_spec->baseline = {std::move(axis), std::move(value)};
  return *this;
}

benchmark_base& benchmark_base::add_option(std::string_view name, std::string argument,
                                           std::string help, std::string default_value) {
  return attempt([&] {
    const std::string_view flag = internal::without_dashes(name);
    if (flag.empty() || flag.front() == '-' || flag.find_first_of("= \t\n") != flag.npos) {
      throw internal::usage_error{fmt::format(
          "'{}' cannot name an option: write a word such as 'input' or '--input'", name)};
    }
    m_spec->options.push_back(
        {std::string{flag}, std::move(argument), std::move(help), std::move(default_value)});
  });
}

benchmark_base& benchmark_base::set_devices(std::vector<int> ids) {
  m_spec->devices = std::move(ids);
  return *this;
}

benchmark_base& benchmark_base::set_devices(std::initializer_list<int> ids) {
  return set_devices(std::vector<int>(ids));
}

benchmark_base& benchmark_base::set_devices(const std::vector<device_info>& devices) {
  clear_devices();
  for (const device_info& device : devices) {
    add_device(device);
  }
  return *this;
}

benchmark_base& benchmark_base::add_device(int id) {
  (m_spec->devices ? *m_spec->devices : m_spec->devices.emplace()).push_back(id);
  return *this;
}

benchmark_base& benchmark_base::add_device(const device_info& device) {
  return add_device(device.get_id());
}

benchmark_base& benchmark_base::clear_devices() { return set_devices(std::vector<int>{}); }

std::vector<device_info> benchmark_base::get_devices() const {
  if (m_spec->is_cpu_only) {
    return {};
  }
  if (!m_spec->devices) {
    return device_manager::get().get_devices();
  }
  return std::vector<device_info>(m_spec->devices->begin(), m_spec->devices->end());
}

}  // namespace nvbench
