#include "fake_cuda/runtime/device.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <sstream>

namespace fake_cuda::internal {
namespace {

std::string hex_byte(int value) {
  std::array<char, 3> digits{};
  std::snprintf(digits.data(), digits.size(), "%02x", value & 0xff);
  return digits.data();
}

/// CUDA takes indices and unambiguous starts of UUIDs, and stops at the first that names nothing.
std::vector<int> listed_slots(const std::string& list, const std::vector<int>& all) {
  std::vector<int> slots;
  for (const auto& item : split_list(list)) {
    const auto is_named = [&](int slot) {
      return item == std::to_string(slot) ||
             (item.rfind("GPU-", 0) == 0 && uuid_text_of(slot).rfind(item, 0) == 0);
    };
    if (std::count_if(all.begin(), all.end(), is_named) != 1) {
      break;
    }
    slots.push_back(*std::find_if(all.begin(), all.end(), is_named));
  }
  return slots;
}

}  // namespace

void device_meter::set_speed(double speed, nanoseconds now) {
  m_earlier_time_at_peak = time_at_peak(now);
  m_speed_since = now;
  m_speed = speed;
}

seconds device_meter::time_at_peak(nanoseconds now) const {
  return m_earlier_time_at_peak + m_speed * (now - m_speed_since);
}

void device_meter::begin_work(nanoseconds now) {
  if (m_running++ == 0) {
    m_busy_since = now;
  }
}

void device_meter::end_work(nanoseconds now) {
  if (--m_running == 0) {
    m_earlier_busy_time += now - m_busy_since;
  }
}

nanoseconds device_meter::busy_time(nanoseconds now) const {
  return m_earlier_busy_time + (m_running > 0 ? now - m_busy_since : nanoseconds{0});
}

std::array<unsigned char, 16> uuid_of(int slot) {
  std::array<unsigned char, 16> uuid{};
  for (std::size_t i = 0; i < uuid.size(); ++i) {
    uuid[i] = static_cast<unsigned char>(0xf0 + slot + 37 * i);
  }
  return uuid;
}

std::string uuid_text_of(int slot) {
  std::string text = "GPU";
  const auto uuid = uuid_of(slot);
  for (std::size_t i = 0; i < uuid.size(); ++i) {
    const bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
    text += (starts_group ? "-" : "") + hex_byte(uuid[i]);
  }
  return text;
}

std::vector<device> make_visible_devices(const settings& config) {
  std::vector<int> slots(config.models.size());
  std::iota(slots.begin(), slots.end(), 0);
  if (config.visible_devices) {
    slots = listed_slots(*config.visible_devices, slots);
  }
  std::vector<device> devices(slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) {
    devices[i].slot = slots[i];
    devices[i].model = config.models[slots[i]];
  }
  return devices;
}

std::vector<std::string> split_list(const std::string& list) {
  std::vector<std::string> items;
  std::istringstream text{list};
  for (std::string item; std::getline(text, item, ',');) {
    items.push_back(item);
  }
  return items;
}

}  // namespace fake_cuda::internal
