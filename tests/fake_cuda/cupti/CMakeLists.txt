# Stand-ins with the sonames of the real libraries. A test that links fake_cupti has them loaded
# from the start, so they are what the product's dlopen finds.

add_library(fake_driver SHARED driver.cpp)
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
nvbench_own_target(fake_driver)
target_link_libraries(fake_driver PRIVATE fake_cuda)

add_library(fake_cupti SHARED activity.cpp metrics.cpp range_profiler.cpp state.cpp)
set_target_properties(fake_cupti PROPERTIES
  OUTPUT_NAME cupti
  SOVERSION ${CUDAToolkit_VERSION_MAJOR}
  UNITY_BUILD ON)
nvbench_own_target(fake_cupti)
target_link_libraries(fake_cupti PUBLIC fake_cuda fake_driver)
target_link_options(fake_cupti INTERFACE LINKER:--no-as-needed)
target_include_directories(fake_cupti SYSTEM PUBLIC ${nvbench_cupti_include})

set_target_properties(fake_driver fake_cupti PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
