# tunedb_add_benchmark(NAME SOURCE)
#
# Makes the executables bin/NAME.base and bin/NAME.variant, and lists NAME with the source's %RANGE% and %WHERE%
# comments in the top build directory, where tunedb looks. A .cu source is timed on the GPU, any other on the CPU.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/TuningComments.cmake")

set(TUNEDB_REVISION bundled CACHE STRING "The source revision that results are stored under")

function(tunedb_add_benchmark name source)
  if(NOT ARGC EQUAL 2)
    message(FATAL_ERROR "Write tunedb_add_benchmark(NAME SOURCE)")
  endif()
  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  if(NOT EXISTS "${source}")
    message(FATAL_ERROR "${name}: there is no file ${source}")
  endif()
  set(harness tunedb_harness_cpu)
  if(source MATCHES "\\.cu$")
    set(harness tunedb_harness_gpu)
    if(NOT TARGET ${harness})
      message(FATAL_ERROR "${name} is a CUDA benchmark: enable the CUDA language before adding tunedb")
    endif()
  endif()
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
    message(WARNING "${name} is not optimized, so its timings will mislead: set CMAKE_BUILD_TYPE to Release")
  endif()
  _tunedb_register("${name}" "${source}")

  add_executable(${name}.base "${source}")
  target_compile_definitions(${name}.base PRIVATE TUNE_BASE=1)

  # tunedb replaces this path with a header of its own for each variant.
  set(header "${CMAKE_BINARY_DIR}/${name}.variant.h")
  file(CONFIGURE OUTPUT "${header}" CONTENT "#pragma once\n#define TUNE_BASE 1\n")
  add_executable(${name}.variant EXCLUDE_FROM_ALL "${source}")
  target_compile_options(${name}.variant PRIVATE "-include${header}")

  foreach(target ${name}.base ${name}.variant)
    target_link_libraries(${target} PRIVATE ${harness})
    # Scanning for modules would keep variants from being built side by side.
    set_target_properties(${target} PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin" CXX_SCAN_FOR_MODULES OFF)
  endforeach()
endfunction()

function(_tunedb_register name source)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
  _tunedb_raw_lines("${source}" lines)
  _tunedb_ranges_for_cccl("${lines}" ranges)

  # Written once everything is known, so that a failed configure leaves the previous files whole.
  get_property(scheduled GLOBAL PROPERTY TUNEDB_REGISTRY SET)
  if(NOT scheduled)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _tunedb_write_registry)
  endif()
  if(CMAKE_CUDA_COMPILER_LOADED)
    set_property(GLOBAL PROPERTY TUNEDB_TOOLKIT "${CMAKE_CUDA_COMPILER_VERSION}")
  endif()
  set_property(GLOBAL APPEND_STRING PROPERTY TUNEDB_REGISTRY "${name}${ranges}\n")
  set_property(GLOBAL APPEND_STRING PROPERTY TUNEDB_COMMENTS "${name}${ranges}\t${source}${lines}\n")
endfunction()

function(_tunedb_write_registry)
  get_property(toolkit GLOBAL PROPERTY TUNEDB_TOOLKIT)
  get_property(entries GLOBAL PROPERTY TUNEDB_REGISTRY)
  get_property(comments GLOBAL PROPERTY TUNEDB_COMMENTS)
  if(NOT toolkit)
    set(toolkit none)
  endif()
  file(WRITE "${CMAKE_BINARY_DIR}/cccl_meta_bench.csv"
       "ctk_version,${toolkit}\ncccl_revision,${TUNEDB_REVISION}\n${entries}")
  file(WRITE "${CMAKE_BINARY_DIR}/tunedb_comments.txt" "${comments}")
endfunction()
