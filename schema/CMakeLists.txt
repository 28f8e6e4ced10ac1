tunedb_embed(${CMAKE_CURRENT_BINARY_DIR}/migrations.inc 001_initial.sql 002_turns_and_batches.sql
  003_goals_and_inputs.sql)
tunedb_layer()
target_include_directories(tunedb_schema PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
