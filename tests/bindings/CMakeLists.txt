set(NVBench_TEST_PYTHON "" CACHE FILEPATH
  "Test nvbench_like.bench with this interpreter, which needs nanobind, pytest and nvbench-like")
if(NOT NVBench_TEST_PYTHON)
  return()
endif()

set(Python_EXECUTABLE "${NVBench_TEST_PYTHON}")
set(bindings "${PROJECT_SOURCE_DIR}/python_scripts/bindings")
include("${bindings}/Engine.cmake")

# The package as a wheel would install it, but on the fake runtime.
set(site "${CMAKE_CURRENT_BINARY_DIR}/site")
file(MAKE_DIRECTORY "${site}/nvbench_like/bench")
file(GLOB modules CONFIGURE_DEPENDS "${bindings}/src/nvbench_like/bench/*.py")
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK "${module}" "${site}/nvbench_like/bench/${name}" SYMBOLIC)
endforeach()

nvbench_add_python_engine(python_engine_on_fake)
target_link_libraries(python_engine_on_fake PRIVATE internals_on_fake)
target_compile_options(python_engine_on_fake PRIVATE -O0)
set_target_properties(python_engine_on_fake PROPERTIES
  CUDA_RUNTIME_LIBRARY None LIBRARY_OUTPUT_DIRECTORY "${site}/nvbench_like/bench")

# Kernels that the tests launch through ctypes.
add_library(python_test_kernels MODULE kernels.cu)
nvbench_own_target(python_test_kernels)
target_link_libraries(python_test_kernels PRIVATE fake_cuda)
set_target_properties(python_test_kernels PROPERTIES
  CUDA_RUNTIME_LIBRARY None LIBRARY_OUTPUT_DIRECTORY "${site}")
