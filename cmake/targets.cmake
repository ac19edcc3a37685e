# Functions that declare Kiln's own targets.

# Turns on the warnings that all of Kiln's code is held to. Users of a target do not inherit them.
function(kiln_set_warnings target)
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wpedantic $<$<BOOL:${KILN_WERROR}>:-Werror>>)
endfunction()

# Declares the library kiln::<alias> from every .cpp file below the given folders.
function(kiln_add_library target alias)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  add_library(${target} ${sources})
  add_library(kiln::${alias} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${alias} POSITION_INDEPENDENT_CODE ON)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE fmt::fmt)
  kiln_set_warnings(${target})
endfunction()

# Makes each .cl file below the given folders available as a string:
# <embedded/algorithms/group/reduce.hpp> defines kiln::embedded::group_reduce.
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
      target_sources(${target} PRIVATE ${header})
    endforeach()
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()
