# Refuses a toolchain that is too old, and enables CUDA. The host comes first, because nvcc's own
# complaint about it is far longer.
function(nvbench_require_version tool found oldest)
  if(found VERSION_LESS oldest)
    message(FATAL_ERROR "nvbench_like needs ${tool} ${oldest} or newer, not ${found}.")
  endif()
endfunction()

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "nvbench_like needs Linux, not ${CMAKE_SYSTEM_NAME}.")
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  nvbench_require_version(gcc ${CMAKE_CXX_COMPILER_VERSION} 9)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  nvbench_require_version(clang ${CMAKE_CXX_COMPILER_VERSION} 14)
endif()

set(given_architectures "${CMAKE_CUDA_ARCHITECTURES}$ENV{CUDAARCHS}")
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
nvbench_require_version(CUDA ${CUDAToolkit_VERSION} 12.0)

# CMake's default is nvcc's oldest architecture. "native" is an error unless CMake's own probe could
# use a GPU, which it cannot if the GPU is hidden or its driver is older than the toolkit.
if(PROJECT_IS_TOP_LEVEL AND given_architectures STREQUAL ""
   AND CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^[0-9]")
  set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "CUDA architectures" FORCE)
endif()
