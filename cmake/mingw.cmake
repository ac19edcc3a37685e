# Builds for Windows with Debian's MinGW, and runs the tests under Wine:
#   cmake --preset mingw
# Kiln's dependencies are all headers here, so the system's own serve. They are linked into a folder
# of the build, since the rest of /usr/include is Linux's.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)

set(KILN_MINGW_ROOT ${CMAKE_BINARY_DIR}/mingw)
file(MAKE_DIRECTORY ${KILN_MINGW_ROOT}/include)
foreach(name CL boost catch2 concepts fmt meta nlohmann range std xxhash.h)
  file(CREATE_LINK /usr/include/${name} ${KILN_MINGW_ROOT}/include/${name} SYMBOLIC)
endforeach()
set(CMAKE_FIND_ROOT_PATH ${KILN_MINGW_ROOT})
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

# GNU ld takes minutes over each unoptimised test program, and this compiler ignores -fuse-ld. So
# programs are linked by lld, under the name that the compiler looks for.
file(CONFIGURE OUTPUT ${KILN_MINGW_ROOT}/bin/collect2 CONTENT "#!/bin/sh\nexec ld.lld \"$@\"\n" @ONLY)
file(CHMOD ${KILN_MINGW_ROOT}/bin/collect2 PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-fno-use-linker-plugin -B\"${KILN_MINGW_ROOT}/bin\"")

# kiln_mingw_package(<name> <version> <target> [<definition>...])
function(kiln_mingw_package name version target)
  set(stem ${KILN_MINGW_ROOT}/share/${name}/${name})
  file(CONFIGURE OUTPUT ${stem}ConfigVersion.cmake CONTENT
       "set(PACKAGE_VERSION ${version})\nset(PACKAGE_VERSION_COMPATIBLE TRUE)\n")
  file(CONFIGURE OUTPUT ${stem}Config.cmake CONTENT "if(NOT TARGET ${target})
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE \"${KILN_MINGW_ROOT}/include\")
  target_compile_definitions(${target} INTERFACE ${ARGN})
endif()\n")
endfunction()
kiln_mingw_package(Boost 1.74 Boost::headers)
kiln_mingw_package(fmt 9.1 fmt::fmt FMT_HEADER_ONLY)
kiln_mingw_package(Catch2 2.13 Catch2::Catch2)

# The compiler's own DLLs lie beside its libraries.
foreach(dll libstdc++-6.dll libwinpthread-1.dll)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${dll} OUTPUT_VARIABLE path)
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(NORMAL_PATH folder)
  list(APPEND dll_folders ${folder})
endforeach()
list(REMOVE_DUPLICATES dll_folders)
list(JOIN dll_folders ";" dll_folders)
file(CONFIGURE OUTPUT ${KILN_MINGW_ROOT}/wine.sh CONTENT
     "WINEPATH='${dll_folders}' WINEDEBUG=-all LC_ALL=C.UTF-8 exec wine \"$@\"\n" @ONLY)
set(CMAKE_CROSSCOMPILING_EMULATOR sh ${KILN_MINGW_ROOT}/wine.sh)
