# Installs the libraries and their headers, for find_package(kiln) and pkg-config. The installation
# holds no absolute path, so it can be moved.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kiln)
get_target_property(library_type kiln TYPE)

install(TARGETS kiln kiln_ocl EXPORT kiln-targets)
install(DIRECTORY include/kiln ${KILN_FORWARDING_DIR}/kiln TYPE INCLUDE)
install(EXPORT kiln-targets NAMESPACE kiln:: DESTINATION ${package_folder})
foreach(component mpi fft)
  if(TARGET kiln_${component})
    install(TARGETS kiln_${component} EXPORT kiln-${component}-targets)
    install(EXPORT kiln-${component}-targets NAMESPACE kiln:: DESTINATION ${package_folder})
    # The flags of MPI itself come from its compiler wrapper.
    configure_file(cmake/kiln-component.pc.in kiln-${component}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/kiln-${component}.pc
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  endif()
endforeach()

configure_file(cmake/kiln-config.cmake.in kiln-config.cmake @ONLY)
write_basic_package_version_file(kiln-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/kiln-config.cmake ${PROJECT_BINARY_DIR}/kiln-config-version.cmake
              cmake/kiln-embed-cl.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH prefix_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
cmake_path(APPEND include_from_prefix "\${prefix}" ${CMAKE_INSTALL_INCLUDEDIR})
if(library_type STREQUAL STATIC_LIBRARY)
  list(TRANSFORM CMAKE_DL_LIBS PREPEND " -l" OUTPUT_VARIABLE dl)
  set(private_libraries "-lfmt${dl} ")
  if(KILN_LINK_OPENCL)
    string(APPEND private_libraries "-lOpenCL ")
  endif()
endif()
configure_file(cmake/kiln.pc.in kiln.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kiln.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# `cpack` makes a Debian package. The ICD loader is opened at run time, so no tool would find it.
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME libkiln-dev)
  set(CPACK_PACKAGE_CONTACT "Kiln maintainers" CACHE STRING "The maintainer of the Debian package")
  set(CPACK_PACKAGE_DESCRIPTION
      "Kiln runs ordinary C++20 lambdas, parallel algorithms and OpenCL C on GPUs and CPUs.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, opencl-c-headers")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libeigen3-dev, mpi-default-dev")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libboost-dev (>= 1.74), ocl-icd-libopencl1 | libopencl1")
  if(library_type STREQUAL STATIC_LIBRARY)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libfmt-dev (>= ${fmt_VERSION_MAJOR})")
  endif()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  include(CPack)
endif()
