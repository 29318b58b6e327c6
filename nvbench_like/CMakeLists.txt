set(NVBENCH_HAS_CUPTI ${NVBench_ENABLE_CUPTI})
set(NVBENCH_HAS_NVML ${NVBench_ENABLE_NVML})
math(EXPR NVBENCH_LIKE_NUMBER
  "${PROJECT_VERSION_MAJOR} * 10000 + ${PROJECT_VERSION_MINOR} * 100 + ${PROJECT_VERSION_PATCH}")
configure_file(core/version.hpp.in "${PROJECT_BINARY_DIR}/include/nvbench_like/core/version.hpp")

# Each folder is an object library, so that tests can link the same objects to a fake runtime. Its
# files are small and share their headers, so they compile several times faster as one. Every build
# type but Debug is optimised, even the empty one: a consumer's choice must not change its timings.
# Only what the headers in include/ declare is exported.
function(nvbench_add_folders optimisation)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.cu)
    add_library(nvbench_${folder} OBJECT ${sources})
    nvbench_use_internals(nvbench_${folder})
    target_compile_options(nvbench_${folder} PRIVATE
      $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:$<CONFIG:Debug>>>:${optimisation}>)
    set_target_properties(nvbench_${folder} PROPERTIES
      POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON CUDA_SEPARABLE_COMPILATION OFF
      CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden
      UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    list(APPEND nvbench_objects $<TARGET_OBJECTS:nvbench_${folder}>)
  endforeach()
  return(PROPAGATE nvbench_objects)
endfunction()

set(nvbench_objects "")
nvbench_add_folders(-O2 core stats store gpu measure)
nvbench_add_folders(-O1 analyse report bench run isolate cli plan app)
set(nvbench_objects ${nvbench_objects} PARENT_SCOPE)
target_compile_definitions(nvbench_gpu PRIVATE NVBENCH_CUPTI_DIR="${nvbench_cupti_folder}")
# Our kernels are tiny, and an installed library must run on any GPU. The old PTX is for a Jetson,
# which takes no other GPU's machine code.
if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  set_target_properties(nvbench_gpu PROPERTIES CUDA_ARCHITECTURES all-major)
  target_compile_options(nvbench_gpu PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--generate-code=arch=compute_75$<COMMA>code=compute_75>")
endif()

add_library(nvbench ${nvbench_objects})
add_library(nvbench::nvbench ALIAS nvbench)
nvbench_public_interface(nvbench)
nvbench_link_runtime(nvbench)
# Templates compile the library's layouts into each benchmark, so only a patch release is a drop-in.
# The number also keeps NVBench's own libnvbench.so from being loaded in its place.
set_target_properties(nvbench PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

add_library(nvbench_main STATIC app/entry/default_main.cpp)
add_library(nvbench::main ALIAS nvbench_main)
nvbench_own_target(nvbench_main)
set_target_properties(nvbench_main PROPERTIES EXPORT_NAME main POSITION_INDEPENDENT_CODE ON)
target_link_libraries(nvbench_main PUBLIC nvbench)

if(NVBench_ENABLE_EXECUTABLES)
  add_executable(nvbench_ctl $<TARGET_OBJECTS:nvbench_main>)
  add_executable(nvbench::ctl ALIAS nvbench_ctl)
  set_target_properties(nvbench_ctl PROPERTIES
    EXPORT_NAME ctl OUTPUT_NAME nvbench-ctl LINKER_LANGUAGE CXX)
  target_link_libraries(nvbench_ctl PRIVATE nvbench)
endif()
