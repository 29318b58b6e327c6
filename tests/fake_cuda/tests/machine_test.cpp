#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "fake_cuda/fake_gpu.hpp"
#include "fake_cuda/observer.hpp"
#include "fake_cuda/tests/kernels.hpp"

namespace {

using namespace std::chrono_literals;
using namespace fake_cuda;
using namespace kernels;

TEST(fake_machine, start_up_failures_can_be_told_apart) {
  const auto start_up = [](driver_state state) {
    fake_gpu gpu;
    gpu.driver(state);
    int count = 0;
    int version = -1;
    const auto error = cudaGetDeviceCount(&count);
    cudaGetLastError();
    EXPECT_EQ(cudaGetLastError(), error);
    cudaDriverGetVersion(&version);
    return std::pair{error, version};
  };
  EXPECT_EQ(start_up(driver_state::missing), std::pair(cudaErrorInsufficientDriver, 0));
  EXPECT_EQ(start_up(driver_state::old), std::pair(cudaErrorInsufficientDriver, 11040));
  EXPECT_EQ(start_up(driver_state::no_device), std::pair(cudaErrorNoDevice, CUDART_VERSION));
}

TEST(fake_machine, visible_devices_are_reordered_and_end_at_a_bad_entry) {
  fake_gpu gpu;
  gpu.devices({device_model::h100(), device_model::a100(), device_model::t4()});
  gpu.visible_devices("2," + device_statuses()[0].uuid_text.substr(0, 8) + ",-1,1");
  cudaDeviceProp properties{};
  cudaGetDeviceProperties(&properties, 0);
  EXPECT_STREQ(properties.name, "Fake T4");
  EXPECT_EQ(device_statuses()[0].cuda_index, 1);
  EXPECT_EQ(device_statuses()[1].cuda_index, -1);
}

TEST(fake_machine, a_launch_needs_a_stream_of_the_current_device) {
  fake_gpu gpu;
  gpu.devices(2);
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  cudaSetDevice(1);
  gpu.log_calls();
  launch_sort(stream);
  EXPECT_EQ(gpu.call_names(), std::vector<std::string>{"sort"});
  EXPECT_EQ(gpu.calls().at(0).device, 1);
  EXPECT_EQ(gpu.calls().at(0).result, cudaErrorInvalidResourceHandle);
}

TEST(fake_machine, leaks_are_counted_from_the_reset) {
  void* old = nullptr;
  {
    const fake_gpu earlier;
    cudaMalloc(&old, 1);
  }
  const fake_gpu gpu;
  void* memory = nullptr;
  cudaEvent_t event = nullptr;
  cudaMalloc(&memory, 100);
  cudaEventCreate(&event);
  EXPECT_EQ(cudaFree(old), cudaSuccess);
  EXPECT_EQ(gpu.live(), (resources{1, 0, 0, 1, 0, 100}));
  cudaFree(memory);
  cudaEventDestroy(event);
  EXPECT_TRUE(gpu.live().empty());
  EXPECT_EQ(cudaFree(memory), cudaErrorInvalidValue);
  EXPECT_EQ(cudaEventDestroy(event), cudaErrorInvalidResourceHandle);
}

TEST(fake_machine, large_memory_is_bounded_and_zeroed_without_being_touched) {
  constexpr std::size_t bytes = 64 << 20;
  fake_gpu gpu;
  device_model small;
  small.memory_bytes = bytes;
  gpu.devices({small});
  void* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, bytes + 1), cudaErrorMemoryAllocation);
  ASSERT_EQ(cudaMalloc(&memory, bytes), cudaSuccess);
  auto* const data = static_cast<char*>(memory);
  EXPECT_EQ(cudaMemset(data + 1, 0, bytes), cudaErrorInvalidValue);
  cudaMemset(data, 7, 100'000);
  cudaMemset(data + 1, 0, bytes - 2);
  cudaDeviceSynchronize();
  unsigned char is_resident = 1;
  ASSERT_EQ(mincore(data + bytes / 2, 1, &is_resident), 0);
  EXPECT_EQ(is_resident, 0);
  EXPECT_EQ(std::count(data, data + 100'000, 7), 1);
  cudaFree(memory);
}

TEST(fake_machine, a_body_runs_when_its_kernel_ends_with_the_arguments_of_the_launch) {
  fake_gpu gpu;
  gpu.kernel("fill").takes(1ms).runs([](int* out, int value) { *out = *out * 10 + value; });
  int digits = 0;
  launch_fill(&digits, 1);
  launch_fill(&digits, 2);
  EXPECT_EQ(digits, 0);
  cudaDeviceSynchronize();
  EXPECT_EQ(digits, 12);
}

TEST(fake_machine, refusals_and_planned_failures_pass_but_faults_stay) {
  fake_gpu gpu;
  gpu.kernel("plain_c").is_refused();
  gpu.kernel("sort").faults(cudaErrorAssert, 1);
  gpu.fail_call("cudaDeviceSynchronize", cudaErrorUnknown, 1, 1);
  launch_plain_c();
  EXPECT_EQ(cudaGetLastError(), cudaErrorLaunchOutOfResources);
  launch_sort();
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  launch_sort();
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorUnknown);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorAssert);
  cudaDeviceReset();
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorAssert);
}

TEST(fake_machine, persisting_l2_outlives_its_kernel) {
  const fake_gpu gpu;
  cudaStreamAttrValue value{};
  value.accessPolicyWindow.num_bytes = 1024;
  value.accessPolicyWindow.hitProp = cudaAccessPropertyPersisting;
  cudaStreamSetAttribute(nullptr, cudaStreamAttributeAccessPolicyWindow, &value);
  launch_sort();
  cudaDeviceSynchronize();
  EXPECT_TRUE(gpu.has_persisting_l2());
  cudaCtxResetPersistingL2Cache();
  EXPECT_FALSE(gpu.has_persisting_l2());
}

TEST(fake_machine, an_observer_sees_overlapping_work_in_order_of_its_end) {
  fake_gpu gpu;
  gpu.lazy_loading(false).kernel("sort").takes(40us);
  std::vector<activity> seen;
  observer watcher;
  watcher.on_finished = [&](const activity& work) { seen.push_back(work); };
  const subscription subscribed{watcher};
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  launch_sort(stream);
  launch_plain_c();
  cudaDeviceSynchronize();
  ASSERT_EQ(seen.size(), 2U);
  EXPECT_STREQ(seen[0].name, "plain_c");
  EXPECT_EQ(seen[1].start_ns, 3'000U);
  EXPECT_EQ(seen[1].end_ns, 43'000U);
  EXPECT_EQ(seen[1].block.x, 256U);
  EXPECT_EQ(device_statuses()[0].busy_ns, 40'000U);
}

TEST(fake_machine, threads_share_the_runtime) {
  fake_gpu gpu;
  gpu.paced();
  const auto work = [] {
    for (int i = 0; i < 200; ++i) {
      launch_sort(cudaStreamPerThread);
      EXPECT_EQ(cudaStreamSynchronize(cudaStreamPerThread), cudaSuccess);
    }
  };
  std::thread other{work};
  work();
  other.join();
  EXPECT_EQ(gpu.kernel("sort").launches(), 400);
}

/// For a fresh process: launches, and prints what the environment made of the machine.
[[noreturn]] void describe_with(std::initializer_list<std::pair<const char*, const char*>> values) {
  for (const auto& [variable, value] : values) {
    setenv(variable, value, 1);
  }
  launch_sort();
  const auto error = cudaDeviceSynchronize();
  for (const auto& gpu : device_statuses()) {
    std::cerr << gpu.model.name << " is " << gpu.cuda_index << ", busy " << gpu.busy_ns << "; ";
  }
  std::_Exit(error);
}

TEST(fake_machine, the_environment_sets_up_a_whole_process) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  EXPECT_EXIT(describe_with({{"FAKE_CUDA_DEVICES", "t4,a100"},
                             {"CUDA_VISIBLE_DEVICES", "1"},
                             {"FAKE_CUDA_KERNELS", "fill=endless,sort=40e-6"}}),
              testing::ExitedWithCode(0), "Fake T4 is -1, busy 0; Fake A100 is 0, busy 40000;");
  EXPECT_EXIT(describe_with({{"FAKE_CUDA_DRIVER", "no_device"}}),
              testing::ExitedWithCode(cudaErrorNoDevice), "busy 0");
  EXPECT_DEATH(describe_with({{"FAKE_CUDA_KERNELS", "sort=40us"}}),
               "FAKE_CUDA_KERNELS: '40us' is not seconds");
}

}  // namespace
