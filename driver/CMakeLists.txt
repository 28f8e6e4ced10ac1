find_package(tomlplusplus REQUIRED)
set(json nlohmann_json::nlohmann_json)

# What is measured, and when. None of these knows a target.
tunedb_layer(FOLDER search USES analysis LIBRARIES Eigen3::Eigen)
tunedb_layer(FOLDER inputs USES db)
tunedb_layer(FOLDER engine USES inputs analysis LIBRARIES ${json} ${CMAKE_DL_LIBS})
tunedb_layer(FOLDER paired USES engine)
tunedb_layer(FOLDER policies USES engine paired search)

# The ways of building and running. None of these knows a policy.
tunedb_layer(FOLDER processes USES engine)
tunedb_layer(FOLDER targets/nvbench USES processes)
tunedb_layer(FOLDER targets/declared USES processes)
tunedb_layer(FOLDER targets/cmake USES nvbench search LIBRARIES ${json} PkgConfig::zstd PkgConfig::lz4)
tunedb_layer(FOLDER targets/command USES declared nvbench search LIBRARIES tomlplusplus::tomlplusplus)
tunedb_layer(FOLDER targets/python USES declared search LIBRARIES ${json})
tunedb_layer(FOLDER targets/triton USES python LIBRARIES ${json})
tunedb_layer(FOLDER places USES cmake command python)

tunedb_layer(FOLDER commits USES places policies LIBRARIES ${json})
tunedb_layer(FOLDER cluster USES processes LIBRARIES ${json})

file(GLOB python_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ../python/tunedb/*.py ../python/worker/*.py)
tunedb_embed(${CMAKE_CURRENT_BINARY_DIR}/python_files.inc ${python_files})
target_include_directories(tunedb_python PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
tunedb_embed(${CMAKE_CURRENT_BINARY_DIR}/cccl_headers.inc targets/cmake/cccl/policy_probe.cuh targets/cmake/cccl/vector_dump.cuh)
target_include_directories(tunedb_cmake PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(places/bundled.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS TUNEDB_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
set_source_files_properties(search/gaussian_process.cpp targets/command/manifest.cpp targets/python/worker_files.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
