# Tests of the project as a whole, and of the test scripts themselves.
kiln_add_script_test(layers ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh ${PROJECT_SOURCE_DIR})
kiln_add_script_test(layers.self ${CMAKE_CURRENT_SOURCE_DIR}/layers-self-test.sh)

# .ci/packages tries the other ways of consuming Kiln.
if(KILN_INSTALL)
  kiln_add_script_test(install ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${CMAKE_COMMAND}
    ${PROJECT_BINARY_DIR} -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
    -DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS} -DCMAKE_EXE_LINKER_FLAGS=${CMAKE_EXE_LINKER_FLAGS})
  set_tests_properties(install PROPERTIES LABELS compiler)
endif()
