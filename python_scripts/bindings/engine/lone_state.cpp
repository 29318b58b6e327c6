#include "lone_state.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "benchmarks.hpp"
#include "nvbench_like/bench/access.hpp"
#include "nvbench_like/core/errors.hpp"
#include "nvbench_like/gpu/discovery.hpp"
#include "nvbench_like/gpu/runtime.hpp"
#include "nvbench_like/run/state_runner.hpp"
#include "report.hpp"

namespace nvbench::internal::python {
namespace {

struct lone_result : state_result {
  int device;
};

/// Runs on the current device, or on the host. `advice` ends the error for a machine with no GPU.
lone_result run_alone(const benchmark_base& benchmark, const std::string& advice) {
  job task{};
  task.device = no_device;
  if (!benchmark.get_is_cpu_only()) {
    if (discover_gpus().records.empty()) {
      throw usage_error{"there is no GPU: " + discover_gpus().problem + advice};
    }
    task.device = current_device();
  }
  state_watch watch;
  return {state_runner{watch}.run(benchmark, task), task.device};
}

lone_result run_lone_state(nb::handle factory, bool is_cpu_only, std::optional<double> precision,
                           std::optional<double> max_time, const std::string& no_gpu_advice) {
  benchmark_base benchmark{generators_from(factory)};
  benchmark.set_name("time").set_is_cpu_only(is_cpu_only);
  if (precision) {
    benchmark.set_criterion_param_float64("precision", *precision);
  }
  if (max_time) {
    benchmark.set_criterion_param_float64("max-time", *max_time);
  }
  const nb::gil_scoped_release running;
  return run_alone(benchmark, no_gpu_advice);
}

/// The error that has left CUDA unusable, if one has. It does not start CUDA.
std::optional<std::string> sticky_error() try {
  if (!gpus_discovered_so_far().records.empty() && has_sticky_error()) {
    synchronize_device();
  }
  return std::nullopt;
} catch (const std::runtime_error& error) {
  return error.what();
}

}  // namespace

void bind_lone_state(nb::module_& module) {
  nb::class_<warning>(module, "StateWarning")
      .def_ro("kind", &warning::kind)
      .def_ro("metric", &warning::metric)
      .def_ro("message", &warning::message);

  nb::class_<timing>(module, "Time")
      .def_prop_ro("is_batch", [](const timing& self) { return self.key.kind == time_kind::batch; })
      .def_prop_ro("is_launch_cost",
                   [](const timing& self) { return self.key.kind == time_kind::launch; })
      .def_ro("metric", &timing::metric)
      .def_ro("mean", &timing::mean)
      .def_ro("noise", &timing::noise)
      .def_ro("count", &timing::count)
      .def_prop_ro("phase", [](const timing& self) { return self.key.phase; })
      .def_prop_ro("candidate", [](const timing& self) { return self.key.candidate; })
      .def_prop_ro("speedup",
                   [](const timing& self) {
                     const auto& ratio = self.speedup;
                     return ratio
                                ? std::optional{std::tuple{ratio->typical, ratio->low, ratio->high}}
                                : std::nullopt;
                   })
      .def_prop_ro("interval", [](const timing& self) {
        const double mean = self.mean.value_or(0);
        const auto [typical, low, high] = self.typical.value_or(interval{mean, mean, mean});
        return self.is_void() ? std::nullopt : std::optional{std::tuple{typical, low, high}};
      });

  nb::class_<lone_result>(module, "Outcome")
      .def_prop_ro("status",
                   [](const lone_result& self) { return std::string{status_name(self.status)}; })
      .def_prop_ro("device",
                   [](const lone_result& self) {
                     return self.device == no_device ? std::nullopt : std::optional{self.device};
                   })
      .def("encode", [](const lone_result& self) { return encode_result(self, self.device); })
      .def_ro("reason", &state_result::reason)
      .def_ro("times", &state_result::times, nb::rv_policy::copy)
      .def_ro("warnings", &state_result::warnings, nb::rv_policy::copy)
      .def_ro("samples", &state_result::samples);

  module.def("has_started_cuda", [] { return !gpus_discovered_so_far().records.empty(); });
  module.def("sticky_error", &sticky_error);
  module.def("run_lone_state", &run_lone_state, nb::arg("factory"), nb::arg("is_cpu_only"),
             nb::arg("precision").none(), nb::arg("max_time").none(), nb::arg("no_gpu_advice"));
}

}  // namespace nvbench::internal::python
