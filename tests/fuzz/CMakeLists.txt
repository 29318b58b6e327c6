# Under any compiler, a target is a test that replays its seeds. scripts/fuzz builds the same targets
# with libFuzzer's main instead.
option(NVBench_ENABLE_LIBFUZZER "Link the fuzz targets to libFuzzer (needs clang)" OFF)
mark_as_advanced(NVBench_ENABLE_LIBFUZZER)

add_library(fuzz_replay OBJECT replay.cpp)
nvbench_own_target(fuzz_replay)

function(nvbench_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK")
  set(target ${name}_fuzz)
  add_executable(${target} ${target}.cpp)
  nvbench_use_internals(${target})
  set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY None UNITY_BUILD ON)
  target_link_libraries(${target} PRIVATE ${arg_LINK} ${CMAKE_DL_LIBS})
  if(NVBench_ENABLE_LIBFUZZER)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(${target} PRIVATE fuzz_replay)
    target_compile_options(${target} PRIVATE -O0)
  endif()
  file(GLOB seeds CONFIGURE_DEPENDS seeds/${name}/*)
  add_test(NAME ${target} COMMAND ${target} ${seeds})
  add_dependencies(unit_tests ${target})
endfunction()

nvbench_add_fuzzer(axis_grammar LINK nvbench_core nvbench_cli nvbench_plan)
nvbench_add_fuzzer(command_line LINK nvbench_core nvbench_cli nvbench_plan)
nvbench_add_fuzzer(journal LINK nvbench_core nvbench_store)
