# Functions that declare Kiln's own targets.

# Options that are spelled differently for MSVC.
if(MSVC)
  set(KILN_NO_OPTIMISATION /Od)
  set(KILN_LIGHT_OPTIMISATION /O1)
  set(KILN_NO_CONTRACTION /fp:precise)
else()
  set(KILN_NO_OPTIMISATION -O0)
  set(KILN_LIGHT_OPTIMISATION -O1)
  set(KILN_NO_CONTRACTION -ffp-contract=off)
endif()

# Turns on the warnings that all of Kiln's code is held to. Users of a target do not inherit them.
function(kiln_set_warnings target)
  if(MSVC)
    # It would warn of each [[gnu::...]] hint, and of the C library's standard functions.
    set(warnings /W3 /wd5030 /wd4996 $<$<BOOL:${KILN_WERROR}>:/WX>)
  else()
    set(warnings -Wall -Wextra -Wpedantic $<$<BOOL:${KILN_WERROR}>:-Werror>)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")
endfunction()

if(APPLE)
  set(KILN_ORIGIN @loader_path)
else()
  set(KILN_ORIGIN $ORIGIN)
endif()

# Declares the library kiln::<alias> from every .cpp file below the given folders, but for
# those below the folder that follows EXCEPT.
function(kiln_add_library target alias)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" EXCEPT "")
  list(TRANSFORM arg_UNPARSED_ARGUMENTS APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  if(arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "/${arg_EXCEPT}/[^/]*$")
  endif()
  add_library(${target} ${sources})
  add_library(kiln::${alias} ALIAS ${target})
  # Sources stay compatible, but inline code reaches into `detail`, so each minor version has an ABI
  # of its own.
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${alias} POSITION_INDEPENDENT_CODE ON DEFINE_SYMBOL ""
    WINDOWS_EXPORT_ALL_SYMBOLS ON INSTALL_RPATH ${KILN_ORIGIN}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    UNITY_BUILD ${KILN_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  # In a unity build each folder is one unit, so file-local names are unique within a folder.
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  target_compile_features(${target} PUBLIC cxx_std_20)
  if(MSVC)
    target_compile_options(${target} PUBLIC /Zc:preprocessor /Zc:__cplusplus /utf-8 /bigobj)
  elseif(MINGW)
    target_compile_options(${target} PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wa,-mbig-obj>)
  elseif(NOT APPLE)
    target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  endif()
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE fmt::fmt)
  kiln_set_warnings(${target})
endfunction()

# Makes each .cl file below the given folders available as a string:
# <embedded/engine/primitives/group_reduce.hpp> defines kiln::embedded::primitives_group_reduce.
function(kiln_embed_sources target)
  foreach(folder IN LISTS ARGN)
    set(root ${PROJECT_SOURCE_DIR}/${folder})
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*.cl)
    foreach(file IN LISTS files)
      string(REGEX REPLACE "\\.cl$" "" stem ${file})
      string(MAKE_C_IDENTIFIER ${stem} name)
      set(header ${PROJECT_BINARY_DIR}/generated/embedded/${folder}/${stem}.hpp)
      set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
      add_custom_command(OUTPUT ${header} DEPENDS ${root}/${file} ${script} VERBATIM
        COMMAND ${CMAKE_COMMAND} -DINPUT=${root}/${file} -DOUTPUT=${header} -DNAME=${name}
                -P ${script}
        COMMENT "Embedding ${folder}/${file}")
      list(APPEND headers ${header})
    endforeach()
  endforeach()
  add_custom_target(${target}_embedded DEPENDS ${headers})
  add_dependencies(${target} ${target}_embedded)
  target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()

# kiln_add_shared_headers(<target> HEADERS <header>... LIBRARIES <target>...)
# Precompiles the headers once, for all the targets that kiln_share_headers() is called on. Those
# must have the compiler flags that the libraries give.
function(kiln_add_shared_headers target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LIBRARIES")
  if(NOT KILN_PRECOMPILE_HEADERS)
    return()
  endif()
  file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
  target_precompile_headers(${target} PRIVATE ${arg_HEADERS})
  kiln_set_warnings(${target})
endfunction()

# Makes the files of `target` start with the precompiled headers of `owner`.
function(kiln_share_headers target owner)
  if(TARGET ${owner})
    target_precompile_headers(${target} REUSE_FROM ${owner})
    # Where the flags differ after all, the headers are simply read again.
    target_compile_options(${target} PRIVATE
      $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-Wno-error=invalid-pch>)
  endif()
endfunction()
