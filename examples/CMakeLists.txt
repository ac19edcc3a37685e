# The examples.

# The photo example's test also gives it bad input, so it is a script.
find_library(KILN_STB_LIBRARY stb)
if(KILN_STB_LIBRARY)
  kiln_add_example(01_photo LIBRARIES ${KILN_STB_LIBRARY} SCRIPT ../tests/project/photo.sh)
else()
  message(STATUS "The photo example is left out, since stb is not installed")
endif()
kiln_add_example(02_nbody)
kiln_add_example(03_matrix_product)
kiln_add_example(04_black_scholes)
