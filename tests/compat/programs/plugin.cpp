// A library with main's steps in it: in an inline function, in a plain one, and as `main`.
#include <unistd.h>

#include <nvbench/nvbench.cuh>

namespace {

void process(nvbench::state& state) { state.skip(std::to_string(getpid())); }
NVBENCH_BENCH(process).set_is_cpu_only(true);

}  // namespace

inline int run_with(std::vector<const char*> args) { NVBENCH_MAIN_BODY(args.size(), args.data()); }

extern "C" int run_plugin() { return run_with({"plugin", "--csv", "stdout"}); }

NVBENCH_MAIN
