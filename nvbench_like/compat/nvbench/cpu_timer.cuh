#pragma once

#include "nvbench_like/core/cpu_timer.hpp"
