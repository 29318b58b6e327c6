#include "nvbench_like/bench/fixture.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "nvbench_like/bench/fixture_set.hpp"
#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/core/job.hpp"
#include "nvbench_like/gpu/runtime.hpp"

namespace nvbench::internal {
namespace {

std::vector<fixture_slot*>& registered_fixtures() {
  static std::vector<fixture_slot*> slots;
  return slots;
}

}  // namespace

fixture_slot::fixture_slot(bool is_per_device, bool is_lazy,
                           std::function<std::shared_ptr<void>()> build)
    : m_is_per_device{is_per_device}, m_is_lazy{is_lazy}, m_build{std::move(build)} {
  registered_fixtures().push_back(this);
}

fixture_slot::~fixture_slot() {
  auto& slots = registered_fixtures();
  slots.erase(std::find(slots.begin(), slots.end(), this));
}

void* fixture_slot::object() const {
  if (m_object == nullptr && m_owner == nullptr) {
    throw usage_error{std::string{m_is_per_device
                                      ? "a device_fixture exists only while a GPU benchmark runs"
                                      : "a process_fixture exists only while benchmarks run"} +
                      "; define it at namespace scope"};
  }
  return m_object != nullptr ? m_object : m_owner->reach(*this);
}

std::vector<std::string> fixture_set::enter(int device) {
  point_at(device);
  std::vector<std::string> failures;
  for (const bool is_per_device : {false, true}) {
    for (const fixture_slot* slot : registered_fixtures()) {
      try {
        if (slot->m_is_per_device == is_per_device && slot->m_owner != nullptr &&
            !slot->m_is_lazy) {
          reach(*slot);
        }
      } catch (const usage_error& error) {
        failures.emplace_back(error.what());
      }
    }
  }
  return failures;
}

const fixture_set::built* fixture_set::find(const fixture_slot& slot) const {
  const auto found = std::find_if(m_built.begin(), m_built.end(), [&](const built& item) {
    return item.slot == &slot && (item.device == m_device || !slot.m_is_per_device);
  });
  return found == m_built.end() ? nullptr : &*found;
}

void* fixture_set::reach(const fixture_slot& slot) {
  if (std::find(m_building.begin(), m_building.end(), &slot) != m_building.end()) {
    throw usage_error{"a fixture needs itself to be built"};
  }
  if (find(slot) == nullptr) {
    built made{&slot, slot.m_is_per_device ? m_device : no_device, nullptr, {}};
    m_building.push_back(&slot);
    try {
      const auto current = slot.m_is_per_device ? std::make_optional<device_scope>(m_device)
                                                : std::optional<device_scope>{};
      made.object = slot.m_build();
    } catch (...) {
      made.failure = "a fixture could not be built: " + describe_current_exception();
    }
    m_building.pop_back();
    m_built.push_back(std::move(made));
    point_at(m_device);
  }
  const built& found = *find(slot);
  return found.object ? found.object.get() : throw usage_error{found.failure};
}

void fixture_set::point_at(int device) {
  m_device = device;
  for (fixture_slot* slot : registered_fixtures()) {
    const built* found = find(*slot);
    slot->m_object = found != nullptr ? found->object.get() : nullptr;
    slot->m_owner = m_is_ending || (slot->m_is_per_device && device == no_device) ? nullptr : this;
  }
}

fixture_set::~fixture_set() {
  m_is_ending = true;
  while (!m_built.empty()) {
    const built last = std::move(m_built.back());
    m_built.pop_back();
    if (last.device != no_device) {
      try_select_device(last.device);
    }
    point_at(last.device);  // A destructor may use the fixtures that were built before its own.
  }
  point_at(no_device);
}

}  // namespace nvbench::internal
