#pragma once

#include "nvbench_like/bench/benchmark_base.hpp"
#include "nvbench_like/bench/state.hpp"
