include(CMakePackageConfigHelpers)

# Not lib64 or a multiarch folder: scripts written for NVBench look in lib/cmake/nvbench.
if(NOT DEFINED CMAKE_INSTALL_LIBDIR)
  set(CMAKE_INSTALL_LIBDIR lib)
endif()
include(GNUInstallDirs)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/nvbench")

set(installed nvbench nvbench_main)
if(TARGET nvbench_ctl)
  file(RELATIVE_PATH to_libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_property(TARGET nvbench_ctl APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${to_libraries}")
  list(APPEND installed nvbench_ctl)
endif()
install(TARGETS ${installed} EXPORT nvbench-targets
  INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT nvbench-targets NAMESPACE nvbench:: DESTINATION "${package_folder}")

install(DIRECTORY nvbench_like/include/ nvbench_like/compat/nvbench "${PROJECT_BINARY_DIR}/include/"
  TYPE INCLUDE)

# The build folder is a package too.
export(EXPORT nvbench-targets NAMESPACE nvbench:: FILE nvbench-targets.cmake)
configure_file(cmake/SmokeTest.cmake . COPYONLY)
configure_file(cmake/on-ctest-gpu.sh . COPYONLY)
write_basic_package_version_file(nvbench-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/nvbench-config.cmake.in nvbench-config.cmake @ONLY)
install(FILES
  "${PROJECT_BINARY_DIR}/nvbench-config.cmake"
  "${PROJECT_BINARY_DIR}/nvbench-config-version.cmake"
  cmake/SmokeTest.cmake cmake/on-ctest-gpu.sh
  DESTINATION "${package_folder}")
install(FILES LICENSE schema/result.schema.json DESTINATION "${CMAKE_INSTALL_DATADIR}/nvbench_like")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  string(JOIN - CPACK_PACKAGE_FILE_NAME
    nvbench_like ${PROJECT_VERSION} cuda${CUDAToolkit_VERSION_MAJOR} ${CMAKE_SYSTEM_PROCESSOR})
  include(CPack)
endif()
