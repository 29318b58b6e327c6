#pragma once

// Code written for NVBench relies on getting these too.
#include <cuda.h>
#include <cuda_runtime.h>
#if __has_include(<cuda_profiler_api.h>)  // A package of its own.
#include <cuda_profiler_api.h>
#endif

#include <algorithm>
#include <array>
#include <cassert>
#include <chrono>
#include <climits>
#include <cmath>
#include <functional>
#include <iostream>
#include <iterator>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "detail/main_steps.cuh"
#include "detail/stdrel_criterion.cuh"
#include "nvbench_like/app/main.hpp"
#include "nvbench_like/bench/benchmark_manager.hpp"
#include "nvbench_like/bench/fixture.hpp"
#include "nvbench_like/bench/memo.hpp"
#include "nvbench_like/bench/registration.hpp"
#include "nvbench_like/bench/rotating.hpp"
#include "nvbench_like/core/range.hpp"
#include "nvbench_like/core/version.hpp"
#include "nvbench_like/gpu/cuda_call.hpp"
#include "nvbench_like/gpu/cuda_timer.hpp"
#include "nvbench_like/measure/do_not_optimize.hpp"
#include "nvbench_like/measure/require_close.hpp"
#include "nvbench_like/stats/criterion_manager.hpp"
