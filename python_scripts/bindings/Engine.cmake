find_package(Python 3.10 REQUIRED
  COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The module nvbench_like.bench._engine. The caller links it to a build of the library.
function(nvbench_add_python_engine target)
  file(GLOB sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/engine/*.cpp")
  # A domain of its own, so that our exception translator never sees another module's errors.
  nanobind_add_module(${target} STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS NB_DOMAIN nvbench_like
    ${sources})
  nvbench_use_internals(${target})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME _engine UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()
