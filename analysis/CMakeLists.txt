find_package(Boost 1.74 CONFIG REQUIRED)
tunedb_layer(USES model LIBRARIES Boost::headers Eigen3::Eigen)

set_source_files_properties(density.cpp student_t.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
