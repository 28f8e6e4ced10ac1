set(running axis.cpp catalog.cpp criterion.cpp plan.cpp runner.cpp text.cpp turns.cpp)
set(reporting cpu_backend.cpp json.cpp program.cpp result_json.cpp)

# Building the harness delays every first sweep, and much of that is reading standard headers, so it is compiled in
# two halves. UNITY_BUILD would do that too, but its generated sources hold absolute paths.
add_library(tunedb_harness STATIC)
foreach(half running reporting)
  list(TRANSFORM ${half} REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE includes)
  string(JOIN "" includes ${includes})
  file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${half}.cpp" CONTENT "${includes}")
  target_sources(tunedb_harness PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${half}.cpp")
endforeach()
target_include_directories(tunedb_harness PUBLIC include PRIVATE .)
target_compile_features(tunedb_harness PUBLIC cxx_std_20)
# For the same reason. Only two clock readings and a call are inside a timed region.
target_compile_options(tunedb_harness PRIVATE -O0)

add_library(tunedb_harness_cpu STATIC cpu_main.cpp)
target_link_libraries(tunedb_harness_cpu PUBLIC tunedb_harness)

if(CMAKE_CUDA_COMPILER_LOADED)
  add_library(tunedb_harness_gpu STATIC gpu_backend.cu gpu_main.cpp gpu_timer.cu)
  target_link_libraries(tunedb_harness_gpu PUBLIC tunedb_harness)
  # CMake before 3.25.2 does not know nvcc's flag for cuda_std_20.
  target_compile_options(tunedb_harness_gpu PUBLIC $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
endif()
