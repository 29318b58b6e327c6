# An installed package is used first. Otherwise its source is fetched, or taken from
# FETCHCONTENT_SOURCE_DIR_<NAME> on a machine with no network.
include(FetchContent)

# fmt and nlohmann_json are used as headers alone and stay out of our interface, so a consumer may
# have its own versions of both. We define no target for them, and use a consumer's only to save a
# download. An installed copy is recent enough if its `header` has a line with `pattern`.
function(nvbench_find_headers name header pattern url sha256)
  string(TOUPPER "FETCHCONTENT_SOURCE_DIR_NVBENCH_${name}" given_source)
  if(NOT ${given_source})
    find_path(NVBench_${name}_INCLUDE_DIR ${header} VALIDATOR nvbench_header_matches)
  endif()
  if(NOT ${given_source} AND NVBench_${name}_INCLUDE_DIR)
    set(folders "${NVBench_${name}_INCLUDE_DIR}")
  elseif(NOT ${given_source} AND TARGET ${name}::${name})
    set(folders "$<TARGET_PROPERTY:${name}::${name},INTERFACE_INCLUDE_DIRECTORIES>")
  else()
    FetchContent_Declare(nvbench_${name} URL ${url} URL_HASH SHA256=${sha256}
      SOURCE_SUBDIR headers_only)
    FetchContent_MakeAvailable(nvbench_${name})
    set(folders "${nvbench_${name}_SOURCE_DIR}/include")
  endif()
  set(nvbench_${name}_include "${folders}" PARENT_SCOPE)
endfunction()

function(nvbench_header_matches result folder)
  file(STRINGS "${folder}/${header}" lines REGEX "${pattern}" LIMIT_COUNT 1)
  if(NOT lines)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# fmt 9 or newer, which has std.h, and nlohmann_json 3.10 or newer.
nvbench_find_headers(fmt fmt/std.h "FMT_STD_H_"
  https://github.com/fmtlib/fmt/archive/refs/tags/11.1.4.tar.gz
  ac366b7b4c2e9f0dde63a59b3feb5ee59b67974b14ee5dc9ea8ad78aa2c1ee1e)
nvbench_find_headers(nlohmann_json nlohmann/json.hpp "version 3\\.[1-9][0-9]\\."
  https://github.com/nlohmann/json/releases/download/v3.11.3/json.tar.xz
  d6c65aca6b1ed68e7a182f4757257b107ae403032760ed6ef121c9d55e81757d)

# CUPTI is loaded on demand and never linked. Some toolkits keep it apart, under extras/.
set(nvbench_cupti_include "")
set(nvbench_cupti_folder "")
if(NVBench_ENABLE_CUPTI)
  find_path(NVBench_CUPTI_INCLUDE_DIR cupti.h
    HINTS ${CUDAToolkit_INCLUDE_DIRS} "${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include")
  if(NOT NVBench_CUPTI_INCLUDE_DIR)
    message(FATAL_ERROR "cupti.h is missing: install CUPTI, or set NVBench_ENABLE_CUPTI=OFF.")
  endif()
  set(nvbench_cupti_include "${NVBench_CUPTI_INCLUDE_DIR}")
  cmake_path(GET CUDA_cupti_LIBRARY PARENT_PATH nvbench_cupti_folder)
endif()
