add_library(tunedb_options INTERFACE)
target_compile_options(tunedb_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
  $<$<BOOL:${TUNEDB_WERROR}>:-Werror>)
if(TUNEDB_SANITIZE STREQUAL "thread")
  target_compile_options(tunedb_options INTERFACE -fsanitize=thread)
  target_link_options(tunedb_options INTERFACE -fsanitize=thread)
elseif(TUNEDB_SANITIZE OR TUNEDB_FUZZ)
  target_compile_options(tunedb_options INTERFACE
    -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
    $<$<BOOL:${TUNEDB_FUZZ}>:-fsanitize=fuzzer-no-link>)
  target_link_options(tunedb_options INTERFACE -fsanitize=address,undefined)
endif()

# tunedb_layer([FOLDER folder] [USES layers...] [LIBRARIES private libraries...])
# Makes the sources under the current folder, or under FOLDER within it, the library tunedb_<last part of the folder>. Its headers
# are reached through a link that only its users have on their include path, so an include against the layering fails to build.
function(tunedb_layer)
  cmake_parse_arguments(arg "" "FOLDER" "USES;LIBRARIES" ${ARGN})
  get_filename_component(folder "./${arg_FOLDER}" ABSOLUTE)
  get_filename_component(name ${folder} NAME)
  file(RELATIVE_PATH included_as ${PROJECT_SOURCE_DIR} ${folder})
  set(include_root ${CMAKE_CURRENT_BINARY_DIR}/include-${name})
  get_filename_component(parent_of_link ${include_root}/${included_as} DIRECTORY)
  file(MAKE_DIRECTORY ${parent_of_link})
  file(CREATE_LINK ${folder} ${include_root}/${included_as} SYMBOLIC)
  list(TRANSFORM arg_USES PREPEND tunedb_)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(tunedb_${name} STATIC ${sources})
  target_include_directories(tunedb_${name} PUBLIC ${include_root})
  target_link_libraries(tunedb_${name} PUBLIC ${arg_USES} fmt::fmt tunedb_options PRIVATE ${arg_LIBRARIES})
endfunction()
