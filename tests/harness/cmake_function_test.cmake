# Uses tunedb_add_benchmark as a user's project would.
cmake_minimum_required(VERSION 3.22)

set(build "${WORK}/build")
file(REMOVE_RECURSE "${WORK}")
file(WRITE "${WORK}/plain.cpp" "// Mentions %RANGE% only in passing; [\n")

function(write_source comments)
  file(WRITE "${WORK}/tuned.cpp" "${comments}" [[

#include <tunedb/bench.hpp>
#if TUNE_BASE
#define TUNE_ITEMS 1
#endif
void tunedb::bench::declare(Suite& suite) {
  suite.add("items_" + std::to_string(TUNE_ITEMS), []<class T>(State& state) { state.skip("listed only"); },
            TUNEDB_TYPES(T, std::int8_t, float));
}
]])
endfunction()

function(run)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  set(status "${status}" PARENT_SCOPE)
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect_success pattern)
  run(${ARGN})
  if(NOT status EQUAL 0 OR NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "'${ARGN}' should succeed and print '${pattern}':\n${output}")
  endif()
endfunction()

function(expect_file name expected)
  file(READ "${build}/${name}" actual)
  if(NOT actual STREQUAL expected)
    message(FATAL_ERROR "${name} holds\n${actual}\ninstead of\n${expected}")
  endif()
endfunction()

string(CONCAT untidy "// %RANGE% TUNE_ITEMS ipt 7:24:1\r\n" "\t//\t%RANGE%\tTUNE_BIAS  l2w\t-8:8:4 \t\r\n"
                     "// %WHERE% ipt % 2 == 0 or not (l2w < 0) \r\n" "//%WHERE% (1 << ipt) >= 256\n")
write_source("${untidy}")
expect_success("Generating done" "${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}/user_project" -B "${build}" -G Ninja
               "-DBENCH_VARIANTS=${BENCH_VARIANTS}" "-DCMAKE_CXX_COMPILER=${COMPILER}")
set(heading "ctk_version,none\ncccl_revision,bundled\n")
expect_file(cccl_meta_bench.csv "${heading}my.tuned,TUNE_ITEMS|ipt=7:24:1,TUNE_BIAS|l2w=-8:8:4\nmy.plain\n")
set(plain_lines "my.plain\t${WORK}/plain.cpp\n\t// Mentions %RANGE% only in passing; [\n")
string(REPLACE "\r" "" lines "${untidy}")
string(REGEX REPLACE "([^\n]+)" "\t\\1" lines "${lines}")
expect_file(tunedb_comments.txt
            "my.tuned,TUNE_ITEMS|ipt=7:24:1,TUNE_BIAS|l2w=-8:8:4\t${WORK}/tuned.cpp\n${lines}${plain_lines}")

# A build notices the edited comments by itself.
write_source("// %RANGE% TUNE_ITEMS ipt 1:2:1")
expect_success("Linking" "${CMAKE_COMMAND}" --build "${build}" --target my.tuned.base)
set(registry "${heading}my.tuned,TUNE_ITEMS|ipt=1:2:1\nmy.plain\n")
expect_file(cccl_meta_bench.csv "${registry}")
expect_success("items_1.*I8.*F32" "${build}/bin/my.tuned.base")

file(WRITE "${build}/my.tuned.variant.h" "#define TUNE_ITEMS 2\n#define TUNE_T float\n")
expect_success("Linking" "${CMAKE_COMMAND}" --build "${build}" --target my.tuned.variant)
expect_success("items_2.*Of peak\n +0 +F32 [^\n]*\n\n$" "${build}/bin/my.tuned.variant")

# What CCCL's scripts could not read stays out of their file. Refusing it is left to tunedb.
write_source("// %RANGE% TUNE_A a 7;24;1\n// %RANGE% TUNE_B b float,int\n// %//RANGE//% TUNE_C c 1:2:1")
expect_success("Generating done" "${CMAKE_COMMAND}" "${build}")
expect_file(cccl_meta_bench.csv "${heading}my.tuned\nmy.plain\n")
