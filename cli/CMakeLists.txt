tunedb_layer(USES query service commits triton LIBRARIES CLI11::CLI11)
target_compile_definitions(tunedb_cli PRIVATE TUNEDB_VERSION="${PROJECT_VERSION}")

set_source_files_properties(parse.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)

add_executable(tunedb main.cpp)
target_link_libraries(tunedb PRIVATE tunedb_cli)

# A fifth of the time of reading many small benchmarks went to the system's allocator. The sanitizers bring their own.
if(NOT TUNEDB_SANITIZE AND NOT TUNEDB_FUZZ)
  find_library(MIMALLOC mimalloc REQUIRED)
  target_link_libraries(tunedb PRIVATE ${MIMALLOC})
endif()
