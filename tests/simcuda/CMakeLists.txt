# The folder of this library goes on LD_LIBRARY_PATH, where it stands in for CUDA 13's runtime, cuRAND and the driver.
add_library(simcuda SHARED driver.cpp machine.cpp runtime.cpp)
set_target_properties(simcuda PROPERTIES OUTPUT_NAME cudart SOVERSION 13)
target_include_directories(simcuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(simcuda PRIVATE -Wall -Wextra $<$<BOOL:${TUNEDB_WERROR}>:-Werror>)
# Programs ask for each symbol at the version that is named after its library.
target_link_options(simcuda PRIVATE LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
foreach(name libcurand.so.10 libcuda.so.1 libnvidia-ml.so.1)
  file(CREATE_LINK libcudart.so.13 ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
endforeach()
