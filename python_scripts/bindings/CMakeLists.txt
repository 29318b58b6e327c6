cmake_minimum_required(VERSION 3.25)

project(nvbench_like_bench LANGUAGES CXX CUDA)

set(BUILD_SHARED_LIBS OFF)
set(NVBench_ENABLE_EXECUTABLES OFF)
add_subdirectory(../.. nvbench_like EXCLUDE_FROM_ALL)
# The engine includes the library's internal headers, and so what they include.
foreach(name nvbench_fmt_include nvbench_nlohmann_json_include)
  get_directory_property(${name} DIRECTORY "${nvbench_like_SOURCE_DIR}" DEFINITION ${name})
endforeach()

include(Engine.cmake)
nvbench_add_python_engine(engine)
target_link_libraries(engine PRIVATE nvbench::nvbench)
# The process may hold other copies of the CUDA runtime, of fmt, or of NVBench itself.
target_link_options(engine PRIVATE LINKER:--exclude-libs,ALL)
# Where NVIDIA's wheels of CUDA 13 and of CUDA 12 put CUPTI, which is loaded on demand.
set_target_properties(engine PROPERTIES
  INSTALL_RPATH "$ORIGIN/../../nvidia/cu13/lib;$ORIGIN/../../nvidia/cuda_cupti/lib")
install(TARGETS engine LIBRARY DESTINATION nvbench_like/bench)
