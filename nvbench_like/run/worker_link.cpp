#include "nvbench_like/run/worker_link.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <system_error>

#include "nvbench_like/core/host_machine.hpp"
#include "nvbench_like/run/exit_code.hpp"
#include "nvbench_like/run/line_file.hpp"
#include "nvbench_like/run/messages.hpp"
#include "nvbench_like/run/signals.hpp"
#include "nvbench_like/run/supervisor.hpp"

namespace nvbench::internal {
namespace {

/// Tells a worker which file descriptor holds the link.
constexpr const char* link_variable = "NVBENCH_LIKE_WORKER";

worker_link*& current_link() {
  static worker_link unshared;
  static worker_link* link = &unshared;
  return link;
}

void* map_link(int file) {
  void* page = mmap(nullptr, sizeof(worker_link), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (page == MAP_FAILED) {
    throw std::system_error{errno, std::generic_category(),
                            "cannot share memory with a worker; try --no-isolate"};
  }
  return page;
}

/// Leaves nothing for the programs that a benchmark starts to inherit.
void become_worker(int file) {
  unsetenv(link_variable);
  current_link() = static_cast<worker_link*>(map_link(file));
  close(file);
  fcntl(own_link().scratch_file, F_SETFD, FD_CLOEXEC);
  prctl(PR_SET_NAME, own_link().process_name.data());
}

[[noreturn]] void become_supervisor(const std::vector<std::string>& arguments) {
  const int file = private_descriptor(memfd_create("nvbench_like", 0));
  worker_link& link =
      *new (map_link(ftruncate(file, sizeof(worker_link)) == 0 ? file : -1)) worker_link;
  link.is_supervised = true;
  link.scratch_file = open_scratch_file();
  fcntl(file, F_SETFD, 0);
  fcntl(link.scratch_file, F_SETFD, 0);
  prctl(PR_GET_NAME, link.process_name.data());
  setenv(link_variable, std::to_string(file).c_str(), 1);
  const int code = supervise(link, arguments);
  pass_on_ctrl_c();
  std::_Exit(code);  // Destructors and buffered output are the worker's business.
}

}  // namespace

worker_link& own_link() { return *current_link(); }

void isolate() noexcept try {
  if (own_link().is_supervised) {
    return;
  }
  if (const char* file = std::getenv(link_variable)) {
    become_worker(std::stoi(file));
    return;
  }
  const std::vector<std::string> arguments = original_arguments();
  const bool is_off = std::any_of(arguments.begin(), arguments.end(), [](const std::string& word) {
    return word == "--no-isolate" || word == "--profile";
  });
  if (!is_off && !arguments.empty() && !is_under_debugger()) {
    become_supervisor(arguments);
  }
} catch (const std::exception& error) {
  print_error(error.what());
  std::_Exit(exit_code::usage_or_output);
}

void restart_worker() {
  std::cout.flush();
  std::fflush(nullptr);
  own_link().stage = worker_link::phase::wants_restart;
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace nvbench::internal
