add_executable(exec_child child.cpp)
add_executable(exec_limited_child limited_child.cpp)
add_library(exec_library MODULE library.cpp)
foreach(target exec_child exec_limited_child exec_library)
  target_link_libraries(${target} PRIVATE kiln::kiln ${CMAKE_DL_LIBS})
  target_compile_options(${target} PRIVATE ${KILN_NO_OPTIMISATION})
  kiln_set_warnings(${target})
endforeach()

kiln_add_test(exec SOURCES caches.cpp mailbox.cpp memory.cpp posix_caches.cpp processes.cpp
              sharing.cpp tuning.cpp visibility.cpp OCLGRIND "[races]")
target_include_directories(test_exec SYSTEM PRIVATE ${KILN_JSON_INCLUDE_DIR}
                           ${PROJECT_BINARY_DIR}/generated)
set_target_properties(exec_library PROPERTIES PREFIX "" SUFFIX .module)
if(WIN32)
  set_target_properties(exec_library PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON
                        LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:exec_child>)
  if(BUILD_SHARED_LIBS)
    target_compile_definitions(test_exec PRIVATE KILN_TEST_DLL)
  endif()
endif()
add_dependencies(test_exec exec_child exec_limited_child exec_library)

# The cases in which drivers differ most, such as running out of memory, for .ci/drivers.
kiln_add_device_test(exec.drivers test_exec [drivers])
set_property(TEST exec.drivers APPEND PROPERTY LABELS drivers)

kiln_add_test(threads SOURCES threads.cpp)
kiln_add_test(faults SOURCES faults.cpp LIBRARIES kiln::kiln kiln_test_recorder)
