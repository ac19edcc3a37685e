# The tests. Each folder mirrors a layer and declares its own programs with kiln_add_test.
find_package(Catch2 REQUIRED)

# Tests are built without optimisation: they spend their time compiling, here and in the driver.
add_library(kiln_test_main OBJECT support/main.cpp)
target_compile_features(kiln_test_main PUBLIC cxx_std_20)
target_compile_options(kiln_test_main PUBLIC -O0 -ffp-contract=off)
target_include_directories(kiln_test_main PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(kiln_test_main PUBLIC Catch2::Catch2 fmt::fmt)

# kiln_add_test(<name> SOURCES <file>... [LIBRARIES <target>...])
# Builds the program test_<name> and registers it with ctest. It links kiln::kiln by default.
function(kiln_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  if(NOT arg_LIBRARIES)
    set(arg_LIBRARIES kiln::kiln)
  endif()
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE kiln_test_main ${arg_LIBRARIES})
  kiln_set_warnings(test_${name})
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
