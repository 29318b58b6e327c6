# Link fake_cuda in place of the CUDA runtime, with CUDA_RUNTIME_LIBRARY set to None.

find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp api/*.cpp runtime/*.cpp)
add_library(fake_cuda SHARED ${sources})
nvbench_own_target(fake_cuda)
target_compile_features(fake_cuda PUBLIC cxx_std_17)
target_include_directories(fake_cuda PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_include_directories(fake_cuda SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(fake_cuda PUBLIC Threads::Threads)

# Tests make millions of calls, so even a debug build is optimised a little.
target_compile_options(fake_cuda PRIVATE -fno-semantic-interposition $<$<CONFIG:Debug>:-O1>)

# The files are small and share their headers, so they compile much faster as one.
set_target_properties(fake_cuda PROPERTIES
  UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0
  VISIBILITY_INLINES_HIDDEN ON)

if(NVBench_ENABLE_CUPTI)
  add_subdirectory(cupti)
endif()
if(NVBench_ENABLE_NVML)
  add_subdirectory(nvml)
endif()
