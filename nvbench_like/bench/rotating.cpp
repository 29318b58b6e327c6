#include "nvbench_like/bench/rotating.hpp"

#include <algorithm>
#include <numeric>

#include "nvbench_like/bench/access.hpp"
#include "nvbench_like/core/host_machine.hpp"

namespace nvbench::internal {
namespace {

std::vector<std::weak_ptr<const std::size_t>>& live_rotations() {
  static std::vector<std::weak_ptr<const std::size_t>> counts;
  counts.erase(std::remove_if(counts.begin(), counts.end(),
                              [](const auto& count) { return count.expired(); }),
               counts.end());
  return counts;
}

}  // namespace

std::shared_ptr<const std::size_t> plan_rotation(state& current, std::size_t bytes) {
  constexpr std::size_t most_copies = 1024;
  const auto& device = current.get_device();
  const std::size_t cache = device ? device->get_l2_cache_size() : host_cache_bytes();
  bytes = std::max<std::size_t>(bytes, 1);
  // Between two uses of one copy, the others must add up to twice the cache.
  const std::size_t wanted = std::max<std::size_t>((2 * cache + bytes - 1) / bytes + 1, 2);
  if (wanted > most_copies) {
    access::data_of(current).outcome.warn(
        "rotation_in_cache", "",
        "The rotating buffer is so small that 1024 copies do not fill the cache twice.");
  }
  auto count = std::make_shared<const std::size_t>(std::min(wanted, most_copies));
  live_rotations().emplace_back(count);
  return count;
}

std::size_t rotation_period() {
  constexpr std::size_t longest = std::size_t{1} << 32U;
  std::size_t period = 1;
  for (const auto& rotation : live_rotations()) {
    if (const auto count = rotation.lock()) {
      period = std::min(std::lcm(period, *count), longest);
    }
  }
  return period;
}

}  // namespace nvbench::internal
