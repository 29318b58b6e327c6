// Which blocks make a matrix product on the host fastest?
// Shows: axes and macros for `nvbench-like tune` to search. docs/tuning.md has the commands.

#include <algorithm>
#include <array>
#include <nvbench/nvbench.cuh>

#include "common/inputs.hpp"

// The patch of the result whose sums stay in registers.
// %RANGE% TUNE_ROWS rows 1:8:1
// %RANGE% TUNE_COLUMNS columns 4:32:4
#ifndef TUNE_ROWS
#define TUNE_ROWS 1
#define TUNE_COLUMNS 4
#endif
#if 96 % TUNE_ROWS != 0 || 96 % TUNE_COLUMNS != 0
#error "A patch must divide the narrowest panel"
#endif

namespace benches {

constexpr std::size_t patch_rows = TUNE_ROWS;
constexpr std::size_t patch_columns = TUNE_COLUMNS;

/// Square matrices of `size` rows, each stored by row.
struct matrix_product {
  std::size_t size;
  std::vector<float> left = random_addends<float>(size * size);
  std::vector<float> right{left.rbegin(), left.rend()};
  std::vector<float> result = std::vector<float>(size * size);

  /// Adds the terms from `first` up to `last` to one patch.
  void add_to_patch(std::size_t row, std::size_t column, std::size_t first, std::size_t last) {
    std::array<std::array<float, patch_columns>, patch_rows> sums{};
    for (std::size_t k = first; k < last; ++k) {
      for (std::size_t i = 0; i < patch_rows; ++i) {
        for (std::size_t j = 0; j < patch_columns; ++j) {
          sums[i][j] += left[(row + i) * size + k] * right[k * size + column + j];
        }
      }
    }
    for (std::size_t i = 0; i < patch_rows; ++i) {
      for (std::size_t j = 0; j < patch_columns; ++j) {
        result[(row + i) * size + column + j] += sums[i][j];
      }
    }
  }

  /// Takes `right` in panels of `depth` rows and `width` columns, so that one stays in the cache.
  void multiply(std::size_t depth, std::size_t width) {
    std::fill(result.begin(), result.end(), 0.0F);
    for (std::size_t k = 0; k < size; k += depth) {
      for (std::size_t panel = 0; panel < size; panel += width) {
        for (std::size_t row = 0; row < size; row += patch_rows) {
          for (std::size_t j = panel; j < std::min(panel + width, size); j += patch_columns) {
            add_to_patch(row, j, k, std::min(k + depth, size));
          }
        }
      }
    }
  }

  /// Freivalds' check. All values are small whole numbers, so it is exact.
  [[nodiscard]] bool is_right() const {
    const std::vector<double> probe = random_addends<double>(size);
    return times(result, probe) == times(left, times(right, probe));
  }

  [[nodiscard]] std::vector<double> times(const std::vector<float>& matrix,
                                          const std::vector<double>& column) const {
    std::vector<double> product(size);
    for (std::size_t at = 0; at < matrix.size(); ++at) {
      product[at / size] += matrix[at] * column[at % size];
    }
    return product;
  }
};

void host_matmul(nvbench::state& state) {
  const std::size_t size = get_size(state, "Size");
  const std::size_t depth = get_size(state, "Depth");
  const std::size_t width = get_size(state, "Width");
  if (size % patch_rows != 0 || size % patch_columns != 0 || width % patch_columns != 0) {
    state.skip("Size and Width must be multiples of the patch");
    return;
  }
  matrix_product product{size};

  state.add_element_count(size * size * size);
  state.exec(nvbench::sequence{}
                 .measure([&](nvbench::launch&) {
                   product.multiply(depth, width);
                   nvbench::do_not_optimize(product.result);
                 })
                 .verify([&] { return product.is_right(); }));
}

NVBENCH_BENCH(host_matmul)
    .set_is_cpu_only(true)
    .add_int64_axis("Depth", {2, 6, 12, 24, 48, 96})
    .add_int64_axis("Width", {96, 192, 288})
    .add_int64_axis("Size", {288});

}  // namespace benches
