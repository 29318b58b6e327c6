// What users write beside NVBench's headers. It must compile, and nothing here runs.

static_assert(__cplusplus / 100 == 2000 + WANTED_STANDARD);

// Users declare these before they include anything.
namespace nvbench {
struct state;
struct launch;
}  // namespace nvbench
void declared_early(nvbench::state& state);

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <complex>
#include <nvbench/nvbench.cuh>
#ifdef __CUDACC__
#include <nvbench/test_kernels.cuh>
#endif

__extension__ using int128 = __int128;
NVBENCH_DECLARE_TYPE_STRINGS(int128, "I128", "int128");
NVBENCH_DECLARE_TYPE_STRINGS(__half, "F16", "half");
NVBENCH_DECLARE_TYPE_STRINGS(__nv_bfloat16, "BF16", "bfloat16");
NVBENCH_DECLARE_TYPE_STRINGS(std::complex<float>, "C32", "complex32");
NVBENCH_DECLARE_TYPE_STRINGS(bool, "B", "bool");
NVBENCH_DECLARE_TYPE_STRINGS(char, "C", "char");
NVBENCH_DECLARE_TYPE_STRINGS(std::true_type, "yes", "true_type");

template <typename T>
struct nvbench::type_strings<std::vector<T>> {
  static std::string input_string() { return "vector_" + type_strings<T>::input_string(); }
  static std::string description() { return nvbench::demangle<T>(); }
};

// Global names that we use too, or that argument-dependent lookup could find among ours.
namespace detail {
struct generator {
  int operator()(const nvbench::state& /*state*/) const { return 1; }
};
}  // namespace detail
namespace internal {
struct access {};
}  // namespace internal
inline detail::generator generate;

template <typename T>
int do_not_optimize(const T& /*value*/);
template <typename T>
int register_benchmark(T& /*value*/);
template <typename T>
int sequence(T& /*value*/);
template <typename T>
int memo(T& /*value*/);
template <typename T>
int criterion_name(T& /*value*/);
template <typename T>
int labels_of(T /*value*/);

// Like the stream types of RMM, libcu++ and cuCollections, it has several constructors.
struct stream_ref {
  stream_ref() = default;
  stream_ref(cudaStream_t stream) : handle{stream} {}
  stream_ref(int) = delete;
  stream_ref(std::nullptr_t) = delete;
  cudaStream_t handle = nullptr;
};
void enqueue(stream_ref stream);

void declared_early(nvbench::state& state) {
  const int sum = generate(state) + do_not_optimize(state) + register_benchmark(state) +
                  sequence(state) + memo(state) + criterion_name(state) +
                  labels_of(nvbench::type_list<int>{});
  state.add_element_count(static_cast<std::size_t>(sum));
  [[maybe_unused]] const internal::access ours;
  state.exec([](nvbench::launch& launch) {
    do_not_optimize(launch);
    enqueue({launch.get_stream()});
    enqueue(stream_ref{launch.get_stream()});
    cudaStreamQuery(launch.get_stream());
#ifdef __CUDACC__
    nvbench::sleep_kernel<<<1, 1, 0, launch.get_stream()>>>(1e-3);
    nvbench::copy_kernel<<<1, 1>>>(static_cast<const int*>(nullptr), static_cast<float*>(nullptr),
                                   0);
    nvbench::mod2_kernel<<<1, 1>>>(static_cast<const int*>(nullptr), static_cast<char*>(nullptr),
                                   0);
#endif
  });
  state.exec(nvbench::exec_tag::timer | nvbench::exec_tag::sync, [](const auto&, auto& timer) {
    timer.start();
    timer.stop();
  });
}
// clang-format off
NVBENCH_BENCH(declared_early); NVBENCH_BENCH(declared_early).set_name("on the same line");
// clang-format on

// Overloads, chosen by type, in a namespace that has a `detail` and an `nvbench` of its own.
namespace project::benchmarks {
namespace detail {}
namespace nvbench {}
template <typename A, typename B>
void overloaded(::nvbench::state& state, ::nvbench::type_list<A, B> /*types*/) {
  state.exec([](::nvbench::launch&) {});
}
template <typename T>
void overloaded(::nvbench::state& state, ::nvbench::type_list<T, T> /*types*/) {
  state.skip("the same type twice");
}
using left = ::nvbench::type_list<__half, __nv_bfloat16, int128, std::complex<float>>;
NVBENCH_BENCH_TYPES(overloaded,
                    NVBENCH_TYPE_AXES(left, ::nvbench::type_list<__half, std::vector<bool>>));
}  // namespace project::benchmarks

// Registered beside a kernel in an anonymous namespace.
namespace {
#ifdef __CUDACC__
__global__ void private_kernel() {}
#endif
void private_benchmark(nvbench::state& state) {
  state.exec([](nvbench::launch&) {
#ifdef __CUDACC__
    private_kernel<<<1, 1>>>();
#endif
  });
}
NVBENCH_BENCH(private_benchmark).add_float64_axis("F", nvbench::range(0.0, 1.0, 0.5));
}  // namespace

// Users reopen the namespace.
namespace nvbench {
inline void add_common_columns(state& current) { current.add_summary("mine"); }
}  // namespace nvbench

template <typename List>
struct first_of;
template <typename T, typename... Rest>
struct first_of<nvbench::type_list<T, Rest...>> {
  using type = T;
};
enum class colour { red, green };
static_assert(first_of<nvbench::enum_type_list<colour::green>>::type::value == colour::green);
static_assert(std::is_base_of_v<std::integral_constant<int, 3>, nvbench::enum_type<3>>);
static_assert(std::is_convertible_v<const nvbench::cuda_stream&, cudaStream_t>);
static_assert(!std::is_copy_constructible_v<nvbench::cuda_stream>);
static_assert(!std::is_copy_constructible_v<nvbench::state>);
static_assert(std::is_same_v<decltype(nvbench::range(1, 4)), std::vector<nvbench::int64_t>>);
static_assert(std::is_same_v<decltype(nvbench::range(1.F, 4.F)), std::vector<double>>);
static_assert(NVBENCH_LIKE == NVBENCH_VERSION);

NVBENCH_MAIN
