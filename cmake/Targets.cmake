# Gives one of this project's own targets its language level and warnings.
function(nvbench_own_target target)
  set(warnings -Wall -Wextra $<$<BOOL:${NVBench_ENABLE_WERROR}>:-Werror>)
  set(is_nvcc $<COMPILE_LANG_AND_ID:CUDA,NVIDIA>)
  target_compile_features(${target} PRIVATE cxx_std_17 cuda_std_17)
  target_compile_options(${target} PRIVATE
    "$<$<OR:$<COMPILE_LANGUAGE:CXX>,$<COMPILE_LANG_AND_ID:CUDA,Clang>>:${warnings}>"
    "$<${is_nvcc}:-Xcompiler=-Wall,-Wextra>"
    "$<$<AND:${is_nvcc},$<BOOL:${NVBench_ENABLE_WERROR}>>:-Werror=all-warnings>")
endfunction()

# Lets a target include the library's internal headers, and what they include. The namespaces of fmt
# and nlohmann_json are renamed, so that the linker never mixes our copies with a consumer's.
function(nvbench_use_internals target)
  nvbench_own_target(${target})
  target_include_directories(${target} PRIVATE
    "${nvbench_like_SOURCE_DIR}" "${nvbench_like_SOURCE_DIR}/nvbench_like/include"
    "${nvbench_like_BINARY_DIR}/include")
  target_include_directories(${target} SYSTEM PRIVATE
    ${nvbench_fmt_include} ${nvbench_nlohmann_json_include} ${CUDAToolkit_INCLUDE_DIRS}
    ${nvbench_cupti_include})
  target_compile_definitions(${target} PRIVATE fmt=nvbench_fmt nlohmann=nvbench_nlohmann)
endfunction()

# Makes a library of the folders' objects usable: all but the choice of CUDA runtime.
function(nvbench_public_interface target)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  # CMake refuses a feature of a language that we enabled and the consumer's folder did not.
  target_compile_features(${target} INTERFACE
    "$<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>" "$<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_17>")
  target_include_directories(${target} INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/nvbench_like/include>"
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/nvbench_like/compat>"
    "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>")
  # Not Threads::Threads, which a consumer with only the CUDA language cannot find.
  target_link_libraries(${target} PUBLIC CUDA::toolkit PRIVATE pthread ${CMAKE_DL_LIBS})
endfunction()

# Links the CUDA runtime that each target asks for in its CUDA_RUNTIME_LIBRARY, static by default.
# CMake does that itself only for a target with CUDA sources.
function(nvbench_link_runtime target)
  set(wanted "$<LOWER_CASE:$<GENEX_EVAL:$<TARGET_PROPERTY:CUDA_RUNTIME_LIBRARY>>>")
  target_link_libraries(${target} PUBLIC
    "$<$<STREQUAL:${wanted},shared>:CUDA::cudart>"
    "$<$<OR:$<STREQUAL:${wanted},static>,$<STREQUAL:${wanted},>>:CUDA::cudart_static>")
endfunction()
