#include "nvbench_like/plan/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/core/job.hpp"
#include "nvbench_like/core/limits.hpp"

namespace nvbench::internal {
namespace {

bool is_active_row(const axes_metadata& axes, const axis_loop& loop, std::size_t row) {
  return std::all_of(loop.axes.begin(), loop.axes.end(),
                     [&](std::size_t axis) { return axes.get_axes()[axis].get_is_active(row); });
}

std::vector<uint32_t> active_rows(const axes_metadata& axes, const axis_loop& loop) {
  std::vector<uint32_t> rows;
  for (uint32_t row = 0; row < loop.size; ++row) {
    if (is_active_row(axes, loop, row)) {
      rows.push_back(row);
    }
  }
  return rows;
}

/// Steps through the combinations of active rows, of which there must be at least one.
class odometer {
public:
  explicit odometer(const benchmark_spec& spec) : m_spec{spec} {
    for (auto& loop : axis_loops(spec.axes)) {
      auto rows = active_rows(spec.axes, loop);
      m_point += rows.front() * loop.stride;
      m_wheels.push_back({std::move(loop), std::move(rows), 0});
    }
    m_values = axis_values(spec.axes, m_point);
    update_types();
  }

  [[nodiscard]] uint64_t point() const { return m_point; }

  [[nodiscard]] bool makes_state() const {
    try {
      return m_is_instantiated &&
             std::all_of(m_spec.constraints.begin(), m_spec.constraints.end(),
                         [&](const auto& accepts) { return accepts(m_values); });
    } catch (...) {
      const job task{0, 0, m_point, 0, 0, no_device, false};
      throw usage_error{fmt::format("a constraint threw at [{}]: {}", state_name(m_spec.axes, task),
                                    describe_current_exception())};
    }
  }

  /// False after the last combination.
  bool advance() {
    for (auto& turning : m_wheels) {
      if (turning.rows.size() > 1) {
        turn(turning);
      }
      if (turning.position != 0) {
        return true;
      }
    }
    return false;
  }

private:
  struct wheel {
    axis_loop loop;
    std::vector<uint32_t> rows;
    std::size_t position;
  };

  void turn(wheel& turning) {
    m_point -= turning.rows[turning.position] * turning.loop.stride;
    turning.position = turning.position + 1 == turning.rows.size() ? 0 : turning.position + 1;
    const std::size_t row = turning.rows[turning.position];
    m_point += row * turning.loop.stride;
    const auto& axes = m_spec.axes.get_axes();
    if (!m_spec.constraints.empty()) {
      for (const std::size_t axis : turning.loop.axes) {
        m_values.set_value(axes[axis].get_name(), axes[axis].get_value(row));
      }
    }
    if (axes[turning.loop.axes.front()].get_type() == axis_type::type) {
      update_types();
    }
  }

  void update_types() {
    m_is_instantiated =
        m_spec.instantiated.empty() || m_spec.instantiated[type_config_index(m_spec.axes, m_point)];
  }

  const benchmark_spec& m_spec;
  std::vector<wheel> m_wheels;
  uint64_t m_point = 0;
  named_values m_values;  ///< Kept current only for constraints.
  bool m_is_instantiated = true;
};

void check_size(const benchmark_spec& spec, double combinations) {
  const bool is_thinned = !spec.constraints.empty() || !spec.instantiated.empty();
  if (!is_thinned && combinations > limits::states) {
    refuse_states(fmt::format("{:.15g}", combinations));
  }
  if (combinations > most_combinations) {
    throw usage_error{fmt::format(
        "the axes make {:.15g} combinations; the limit is {} before constraints, and {} states",
        combinations, most_combinations, limits::states)};
  }
  double points = 1;
  for (const auto& loop : axis_loops(spec.axes)) {
    points *= static_cast<double>(loop.size);
  }
  if (points > static_cast<double>(std::numeric_limits<int64_t>::max())) {
    throw usage_error{fmt::format(
        "with the values that are off, the axes make {:.15g} combinations; the limit is 2^63",
        points)};
  }
}

}  // namespace

std::vector<axis_loop> axis_loops(const axes_metadata& axes) {
  const auto& all = axes.get_axes();
  std::vector<axis_loop> values;
  std::vector<axis_loop> types;
  uint64_t stride = 1;
  for (std::size_t leader = 0; leader < all.size(); ++leader) {
    if (leader_of(axes, leader) != leader) {
      continue;
    }
    axis_loop loop{{}, all[leader].get_size(), stride};
    for (std::size_t axis = leader; axis < all.size(); ++axis) {
      if (leader_of(axes, axis) == leader) {
        loop.axes.push_back(axis);
      }
    }
    stride *= loop.size;
    (all[leader].get_type() == axis_type::type ? types : values).push_back(std::move(loop));
  }
  values.insert(values.end(), types.rbegin(), types.rend());
  return values;
}

double count_combinations(const axes_metadata& axes) {
  double count = 1;
  for (const auto& loop : axis_loops(axes)) {
    const std::size_t rows = active_rows(axes, loop).size();
    if (rows == 0) {
      return 0;
    }
    count *= static_cast<double>(rows);
  }
  return count;
}

std::vector<uint64_t> points_of(const benchmark_spec& spec) {
  const double combinations = count_combinations(spec.axes);
  if (combinations == 0) {
    return {};
  }
  check_size(spec, combinations);
  std::vector<uint64_t> points;
  odometer cursor{spec};
  do {
    if (cursor.makes_state()) {
      if (points.size() == limits::states) {
        refuse_states(fmt::format("between {} and {:.15g}", limits::states + 1, combinations));
      }
      points.push_back(cursor.point());
    }
  } while (cursor.advance());
  return points;
}

void refuse_states(const std::string& count) {
  throw usage_error{
      fmt::format("the run would have {} states; the limit is {}. Choose fewer with "
                  "-a, -b or -d",
                  count, limits::states)};
}

}  // namespace nvbench::internal
