# Compiling these is the test. The flags are the strictest that large users build benchmarks with.
set(strict -Wall -Wextra -Werror -Wshadow -Wconversion -Wcast-qual -Wnon-virtual-dtor
  -Woverloaded-virtual -Wsuggest-override -Wvla -O0)
list(JOIN strict "," strict_for_nvcc)

# CMake before 3.25.2 does not know these, and would quietly compile as C++17.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

function(nvbench_add_header_test name extension standard)
  set(sources "")
  foreach(file IN LISTS ARGN)
    cmake_path(GET file STEM stem)
    set(source "${CMAKE_CURRENT_BINARY_DIR}/headers/${stem}.${extension}")
    file(CONFIGURE OUTPUT "${source}" CONTENT "#include \"${file}\"\n")
    list(APPEND sources "${source}")
  endforeach()
  add_library(${name} OBJECT ${sources})
  set_target_properties(${name} PROPERTIES
    CXX_STANDARD ${standard} CUDA_STANDARD ${standard} CXX_EXTENSIONS OFF CUDA_EXTENSIONS OFF)
  target_compile_options(${name} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${strict}>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=${strict_for_nvcc}>")
  target_compile_definitions(${name} PRIVATE WANTED_STANDARD=${standard})
  target_link_libraries(${name} PRIVATE nvbench::nvbench)
endfunction()

file(GLOB_RECURSE headers_cu CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/nvbench_like/compat/nvbench/*.cuh")
set(headers_cpp ${headers_cu})
list(FILTER headers_cpp EXCLUDE REGEX "test_kernels")

add_custom_target(every_header_alone)
foreach(extension cpp cu)
  foreach(standard 17 20)
    set(variant ${extension}${standard})
    nvbench_add_header_test(clashes_${variant} ${extension} ${standard}
      "${CMAKE_CURRENT_SOURCE_DIR}/programs/clashes.hpp")
    nvbench_add_header_test(alone_${variant} ${extension} ${standard} ${headers_${extension}})
    add_dependencies(every_header_alone alone_${variant})
  endforeach()
endforeach()
set_target_properties(alone_cpp20 alone_cu17 alone_cu20 PROPERTIES EXCLUDE_FROM_ALL ON)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set_target_properties(alone_cpp17 clashes_cpp17 clashes_cpp20 clashes_cu17 clashes_cu20
    PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# For the Python tests in this folder, which also package this build.
nvbench_add_fixture(compat_hooks SOURCES programs/hooks.cpp LINK nvbench_on_fake)
nvbench_add_fixture(compat_own_main SOURCES programs/own_main.cpp LINK nvbench_on_fake)
nvbench_add_fixture(compat_detail_main SOURCES programs/detail_main.cpp LINK nvbench_on_fake)
add_library(compat_plugin SHARED programs/plugin.cpp)
target_link_libraries(compat_plugin PRIVATE nvbench_on_fake)
file(CONFIGURE OUTPUT nothing.cpp CONTENT "")
nvbench_add_fixture(compat_linked_main SOURCES "${CMAKE_CURRENT_BINARY_DIR}/nothing.cpp"
  LINK compat_plugin)
nvbench_add_fixture(compat_interface SOURCES programs/interface.cpp programs/criteria.cpp
  LINK nvbench_main_on_fake)

# A second copy of the fake, hidden inside the program as the real static runtime is.
add_library(fake_cuda_static STATIC $<TARGET_OBJECTS:fake_cuda>)
set_target_properties(fake_cuda_static PROPERTIES LINKER_LANGUAGE CXX)
target_link_options(fake_cuda_static INTERFACE LINKER:--exclude-libs,libfake_cuda_static.a)
nvbench_add_fixture(compat_two_runtimes SOURCES programs/two_runtimes.cu
  LINK fake_cuda_static nvbench_main_on_fake ${CMAKE_DL_LIBS})
set_target_properties(compat_two_runtimes PROPERTIES CUDA_ARCHITECTURES "75;86")

add_dependencies(fixtures nvbench_main)
if(TARGET nvbench_ctl)
  add_dependencies(fixtures nvbench_ctl)
endif()
