# A user's project, whose benchmarks differ in how a launch depends on the one before.
cmake_minimum_required(VERSION 3.22)
set(CMAKE_BUILD_TYPE None)
project(launches CXX)

set(HARNESS "" CACHE PATH "The folder bench_variants")
include("${HARNESS}/cmake/UseHarness.cmake")
foreach(name resets overwrites accumulates)
  tunedb_add_benchmark(${name} counter.cpp)
  foreach(target ${name}.base ${name}.variant)
    target_compile_definitions(${target} PRIVATE KIND="${name}")
  endforeach()
endforeach()
