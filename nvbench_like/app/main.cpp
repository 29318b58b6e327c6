#include "nvbench_like/app/main.hpp"

#include <iostream>

#include "nvbench_like/app/session.hpp"
#include "nvbench_like/bench/access.hpp"
#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/core/exit_codes.hpp"
#include "nvbench_like/core/messages.hpp"
#include "nvbench_like/gpu/discovery.hpp"
#include "nvbench_like/gpu/runtime.hpp"

namespace nvbench::internal {

void main_steps::isolate() { internal::isolate(); }

void main_steps::print_preamble(option_parser& parser) { session::of(parser).print_preamble(); }

void main_steps::run_benchmarks(option_parser& parser) { session::of(parser).run_benchmarks(); }

void main_steps::print_epilogue(option_parser& parser) { session::of(parser).print_epilogue(); }

void main_steps::print_results(option_parser& parser) {
  own_page().exit_code = session::of(parser).report();
}

void main_steps::finalize() {
  access::forget_benchmarks();
  if (own_page().has_journal && !gpus_discovered_so_far().records.empty()) {
    reset_device();
  }
}

int main_steps::exit_code() { return own_page().exit_code; }

int main_steps::report_exception() {
  print_error(describe_current_exception());
  return internal::exit_code::usage_or_output;
}

}  // namespace nvbench::internal
