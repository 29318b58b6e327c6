#pragma once

#include "nvbench_like/core/type_list.hpp"
