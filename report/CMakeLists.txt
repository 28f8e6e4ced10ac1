tunedb_layer(USES db analysis LIBRARIES nlohmann_json::nlohmann_json)
tunedb_embed(${CMAKE_CURRENT_BINARY_DIR}/triton_table.inc ../python/worker/tunedb_triton_table.py)
target_include_directories(tunedb_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
