# The component Program is what `cmake --install` and the .deb hold. The .tar.gz and the wheel add Libraries, the C
# library among them, so that they run on a machine without our packages and with an older glibc.
include(CMakePackageConfigHelpers)

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/tunedb.1 ${generated}/tunedb
  COMMAND tunedb manual --format man > ${generated}/tunedb.1
  COMMAND tunedb completion bash > ${generated}/tunedb
  DEPENDS tunedb)
add_custom_target(manual_and_completion ALL DEPENDS ${generated}/tunedb.1 ${generated}/tunedb)
write_basic_package_version_file(${generated}/tunedbConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

# With build/bin on PATH, find_package finds the checkout's harness.
file(CONFIGURE OUTPUT tunedbConfig.cmake CONTENT "include(\"${PROJECT_SOURCE_DIR}/bench_variants/cmake/UseHarness.cmake\")\n")

# RPATH, unlike RUNPATH, also serves the libraries' own libraries.
set_target_properties(tunedb PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/tunedb")
target_link_options(tunedb PRIVATE LINKER:--disable-new-dtags)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME Program)
install(TARGETS tunedb RUNTIME_DEPENDENCY_SET libraries RUNTIME DESTINATION bin)
install(DIRECTORY bench_variants examples DESTINATION share/tunedb)
install(FILES cmake/tunedbConfig.cmake ${generated}/tunedbConfigVersion.cmake DESTINATION share/cmake/tunedb)
install(FILES ${generated}/tunedb.1 DESTINATION share/man/man1)
install(FILES ${generated}/tunedb DESTINATION share/bash-completion/completions)
install(FILES README.md DESTINATION share/doc/tunedb)
install(DIRECTORY docs DESTINATION share/doc/tunedb)
install(DIRECTORY schema DESTINATION share/doc/tunedb FILES_MATCHING PATTERN *.json)

set(in_libraries COMPONENT Libraries EXCLUDE_FROM_ALL)
install(RUNTIME_DEPENDENCY_SET libraries PRE_EXCLUDE_REGEXES "^ld-linux" LIBRARY DESTINATION lib/tunedb ${in_libraries})
# CUDA's driver, which is loaded later, asks for the last three, and they must be of the same glibc as the loader.
set(loader ld-linux-x86-64.so.2)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(loader ld-linux-aarch64.so.1)
endif()
foreach(name ${loader} libdl.so.2 libpthread.so.0 librt.so.1)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=${name} OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(REAL_PATH ${path} path)
  install(PROGRAMS ${path} DESTINATION lib/tunedb RENAME ${name} ${in_libraries})
endforeach()
if(NOT TUNEDB_SANITIZE AND NOT TUNEDB_FUZZ)
  add_executable(launcher cmake/launcher.c)
  target_compile_definitions(launcher PRIVATE _GNU_SOURCE TUNEDB_LOADER="${loader}")
  target_link_options(launcher PRIVATE -static -s)
  set_target_properties(launcher PROPERTIES OUTPUT_NAME tunedb RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/launcher.d)
  add_dependencies(manual_and_completion launcher)
  # The launcher takes the program's place. CMake would keep a file of the same age, so it is moved away first.
  install(CODE [[
    set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
    file(MAKE_DIRECTORY "${prefix}/libexec")
    file(RENAME "${prefix}/bin/tunedb" "${prefix}/libexec/tunedb")]] ${in_libraries})
  install(TARGETS launcher RUNTIME DESTINATION bin ${in_libraries})
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Tunes GPU kernels, and tells how far to trust the result")
set(CPACK_PACKAGE_DESCRIPTION "Builds and measures benchmark variants over parameter spaces, and ranks and compares them.")
set(CPACK_PACKAGE_CONTACT "The tunedb developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageContents.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "cmake (>= 3.22), ninja-build, g++")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS gnuplot-nox)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
include(CPack)
