# The tests. Each folder mirrors a layer and declares its programs with the functions of
# cmake/testing.cmake.
find_package(Catch2 REQUIRED)

# Tests are built without optimisation: they spend their time compiling, here and in the driver.
add_library(kiln_test_main OBJECT support/main.cpp)
target_compile_features(kiln_test_main PUBLIC cxx_std_20)
target_compile_options(kiln_test_main PUBLIC ${KILN_NO_OPTIMISATION} ${KILN_NO_CONTRACTION})
target_include_directories(kiln_test_main PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(kiln_test_main PUBLIC Catch2::Catch2 fmt::fmt kiln::ocl)
kiln_set_warnings(kiln_test_main)
kiln_add_shared_headers(kiln_test_headers LIBRARIES kiln_test_main kiln::kiln
                        HEADERS <kiln/kiln.hpp> <random> support/test.hpp)

foreach(folder dsl codegen ocl exec engine ranges algorithms kernels distributed fft project)
  add_subdirectory(${folder})
endforeach()
