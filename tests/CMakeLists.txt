find_package(doctest REQUIRED)
# Tests spend their time in the compiler, not in their own code.
set(CMAKE_CXX_FLAGS_RELEASE "-O0")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_subdirectory(harness)

add_library(simulation SHARED standin/simulation.cpp)
target_include_directories(simulation PRIVATE ${PROJECT_SOURCE_DIR}/bench_variants)
target_compile_options(simulation PRIVATE -Wall -Wextra $<$<BOOL:${TUNEDB_WERROR}>:-Werror>)
target_link_libraries(simulation PRIVATE tunedb_harness)

add_library(tunedb_harness_scripted SHARED batch/project/scripted_harness.cpp)
target_include_directories(tunedb_harness_scripted PRIVATE ${PROJECT_SOURCE_DIR}/bench_variants batch/project/include)
target_compile_options(tunedb_harness_scripted PRIVATE
  -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${TUNEDB_WERROR}>:-Werror>)
target_link_libraries(tunedb_harness_scripted PRIVATE tunedb_harness)

add_library(test_support STATIC support/main.cpp support/program.cpp support/standin.cpp)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_USE_STD_HEADERS PRIVATE
  TUNEDB_PROGRAM="$<TARGET_FILE:tunedb>" TUNEDB_SIMULATION="$<TARGET_FILE:simulation>"
  TUNEDB_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC tunedb_util doctest::doctest PRIVATE nlohmann_json::nlohmann_json)

# Each other folder of *_test.cpp files is one program, and one test of CTest.
file(GLOB test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM test_files REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
list(REMOVE_ITEM folders harness)
find_program(NVCC nvcc)
if(NVCC)
  find_package(CUDAToolkit 13 QUIET)
endif()
if(CUDAToolkit_FOUND AND CUDAToolkit_VERSION_MAJOR EQUAL 13)
  add_subdirectory(simcuda)
else()
  list(REMOVE_ITEM folders cuda)
endif()
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE test_support tunedb_cli nlohmann_json::nlohmann_json)
  add_dependencies(${folder}_tests tunedb simulation)
  add_test(NAME ${folder} COMMAND ${folder}_tests)
endforeach()

add_dependencies(programs_tests harness_stream_variant)
add_dependencies(batch_tests tunedb_harness_scripted)
add_dependencies(faults_tests tunedb_harness_scripted)
add_dependencies(paired_tests tunedb_harness_scripted)
if(TARGET simcuda)
  add_dependencies(cuda_tests simcuda)
endif()

add_executable(search_time benchmark/search_time.cpp engine/simulated_target.cpp)
target_include_directories(search_time PRIVATE .)
target_link_libraries(search_time PRIVATE tunedb_policies)

add_executable(history_rates benchmark/history_rates.cpp)
target_include_directories(history_rates PRIVATE .)
target_link_libraries(history_rates PRIVATE tunedb_analysis)

add_executable(benchmark_tool benchmark/tool.cpp)
target_compile_options(benchmark_tool PRIVATE -O2)
target_link_libraries(benchmark_tool PRIVATE tunedb_db SQLiteCpp SQLite::SQLite3 fpzip::fpzip)

add_library(fuzzer_entry OBJECT fuzz/libfuzzer/entry.cpp)
target_include_directories(fuzzer_entry PRIVATE .)
target_link_libraries(fuzzer_entry PRIVATE tunedb_util)
if(TUNEDB_FUZZ)
  add_executable(fuzzer fuzz/targets.cpp)
  target_include_directories(fuzzer PRIVATE .)
  target_link_libraries(fuzzer PRIVATE fuzzer_entry tunedb_cli -fsanitize=fuzzer)
endif()

foreach(page README docs/tutorial docs/manifest docs/python docs/outputs docs/dispatch docs/ci docs/from-cccl)
  add_test(NAME ${page} COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-docs ${PROJECT_SOURCE_DIR}/${page}.md)
  set_tests_properties(${page} PROPERTIES ENVIRONMENT TUNEDB=$<TARGET_FILE:tunedb>)
endforeach()
