# Functions that declare tests and examples.
if(NOT WIN32)
  find_program(KILN_OCLGRIND oclgrind)
endif()
set(KILN_TEST_SCRIPTS ${PROJECT_SOURCE_DIR}/tests/support)

# Registers a test that only says why it cannot run here. .ci/complete looks for its label.
function(kiln_skip_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED ${name}: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^SKIPPED" LABELS left_out)
endfunction()

# Registers a command that runs on a device, away from the user's cache and debugging settings.
# The disk cache is off, since filling it makes PoCL compile each kernel twice; a test of the cache
# names a folder of its own.
function(kiln_add_device_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS device ENVIRONMENT_MODIFICATION
    "KILN_CACHE_DIR=set:off;KILN_CHECK=unset:;KILN_TRACE=unset:")
endfunction()

# The same for a shell script, which starts programs itself.
function(kiln_add_script_test name)
  if(WIN32)
    kiln_skip_test(${name} "it is a shell script")
  else()
    kiln_add_device_test(${name} ${ARGN})
  endif()
endfunction()

# Leaves a test to `tools/test -L slow`, which CI runs after the others.
function(kiln_mark_slow name)
  set_property(TEST ${name} APPEND PROPERTY LABELS slow)
endfunction()

# kiln_add_test(<name> SOURCES <file>... [LIBRARIES <target>...] [OCLGRIND <Catch2 test spec>]
#               [SLOW <Catch2 tag>])
# Builds the program test_<name>, which links kiln::kiln by default, and registers it with ctest.
# With OCLGRIND, the cases that the spec selects ("[races]", "*") run again under Oclgrind's race
# detector, as the test <name>.oclgrind. With SLOW, the cases with that tag are a slow test of their
# own, <name>.slow.
function(kiln_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OCLGRIND;SLOW" "SOURCES;LIBRARIES")
  if(NOT arg_LIBRARIES)
    set(arg_LIBRARIES kiln::kiln)
  endif()
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE kiln_test_main ${arg_LIBRARIES})
  set_target_properties(test_${name} PROPERTIES UNITY_BUILD ${KILN_UNITY_BUILD})
  kiln_set_warnings(test_${name})
  if(arg_LIBRARIES STREQUAL kiln::kiln)
    kiln_share_headers(test_${name} kiln_test_headers)
  endif()
  # A selection that matches no case must fail. Catch2 3 sees to that, and refuses this option.
  set(must_match)
  if(Catch2_VERSION VERSION_LESS 3)
    set(must_match --warn NoTests)
  endif()
  if(arg_SLOW)
    kiln_add_device_test(${name} test_${name} ~${arg_SLOW}~[.])
    kiln_add_device_test(${name}.slow test_${name} ${must_match} ${arg_SLOW})
    kiln_mark_slow(${name}.slow)
  else()
    kiln_add_device_test(${name} test_${name})
  endif()

  if(arg_OCLGRIND AND KILN_OCLGRIND)
    kiln_add_device_test(${name}.oclgrind ${KILN_TEST_SCRIPTS}/oclgrind.sh ${KILN_OCLGRIND}
                         $<TARGET_FILE:test_${name}> ${must_match} ${arg_OCLGRIND})
    set_tests_properties(${name}.oclgrind PROPERTIES LABELS oclgrind)
  elseif(arg_OCLGRIND)
    kiln_skip_test(${name}.oclgrind "Oclgrind is not installed")
  endif()
endfunction()

# kiln_add_misuse_test(<name> <file>)
# Registers <name>.misuse, which compiles the file once. Each line that ends in `// error: <text>`
# must cause an error that holds the text, and no other line may cause one.
function(kiln_add_misuse_test name file)
  if(CMAKE_HOST_WIN32)
    kiln_skip_test(${name}.misuse "it is a shell script")
    return()
  endif()
  cmake_path(ABSOLUTE_PATH file)
  set(folders $<TARGET_PROPERTY:kiln,INTERFACE_INCLUDE_DIRECTORIES>)
  add_test(NAME ${name}.misuse COMMAND_EXPAND_LISTS
    COMMAND ${KILN_TEST_SCRIPTS}/misuse.sh ${file} ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER}
            "-I$<JOIN:$<FILTER:${folders},EXCLUDE,^(/usr/include)?$>,;-I>")
  set_tests_properties(${name}.misuse PROPERTIES LABELS compiler)
endfunction()

# kiln_add_example(<name> [SOURCES <file>...] [LIBRARIES <target>...] [ARGUMENTS <text>...]
#                  [SCRIPT <file>] [RANKS <count>])
# Builds <name>.cpp as the target example_<name>, with KILN_EXAMPLES_DIR defined as the folder that
# holds it. An example checks its own result, so ctest runs it as example.<name>; or it runs the
# script, with the program as its argument. With RANKS, it runs under MPI, first on one rank.
function(kiln_add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SCRIPT;RANKS" "SOURCES;LIBRARIES;ARGUMENTS")
  list(TRANSFORM arg_SCRIPT PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  add_executable(example_${name} ${name}.cpp ${arg_SOURCES})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(example_${name} PRIVATE kiln_example_flags ${arg_LIBRARIES})
  kiln_share_headers(example_${name} kiln_example_headers)
  target_compile_definitions(example_${name} PRIVATE
    KILN_EXAMPLES_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  kiln_set_warnings(example_${name})
  if(KILN_BUILD_TESTS AND arg_RANKS)
    kiln_add_mpi_test(example.${name}.alone 1 $<TARGET_FILE:example_${name}>)
    kiln_add_mpi_test(example.${name} ${arg_RANKS} $<TARGET_FILE:example_${name}>)
    # The driver's own cache then holds the kernels, so that the ranks do not each compile them.
    set_property(TEST example.${name} PROPERTY DEPENDS example.${name}.alone)
  elseif(KILN_BUILD_TESTS AND arg_SCRIPT)
    kiln_add_script_test(example.${name} ${arg_SCRIPT} $<TARGET_FILE:example_${name}> ${arg_ARGUMENTS})
  elseif(KILN_BUILD_TESTS)
    kiln_add_device_test(example.${name} example_${name} ${arg_ARGUMENTS})
  endif()
endfunction()

if(KILN_BUILD_EXAMPLES)
  # The examples' time goes to the device, so more optimisation would only slow their build.
  add_library(kiln_example_flags INTERFACE)
  target_compile_options(kiln_example_flags INTERFACE $<$<NOT:$<CONFIG:Debug>>:${KILN_LIGHT_OPTIMISATION}>)
  target_link_libraries(kiln_example_flags INTERFACE kiln::kiln)
  kiln_add_shared_headers(kiln_example_headers HEADERS <kiln/kiln.hpp> LIBRARIES kiln_example_flags)
endif()
