#include "nvbench_like/store/reserved_stdout.hpp"

#include <unistd.h>

#include <cstdio>
#include <iostream>

#include "nvbench_like/core/host_machine.hpp"

namespace nvbench::internal {

reserved_stdout::reserved_stdout() : m_original{private_descriptor(dup(STDOUT_FILENO))} {
  if (m_original >= 0) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
  }
}

reserved_stdout::~reserved_stdout() {
  std::cout.flush();
  std::fflush(stdout);
  dup2(m_original, STDOUT_FILENO);
  close(m_original);
}

}  // namespace nvbench::internal
