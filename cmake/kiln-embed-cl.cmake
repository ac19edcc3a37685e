# kiln_embed_cl(<target> <file>... [BASE_DIR <folder>])
# Puts OpenCL C files into a target's binary, for kiln::Module::from_embedded. Each is named by its
# path below BASE_DIR, which is the current source folder by default. They can include each other.
function(kiln_embed_cl target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "BASE_DIR" "")
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "kiln_embed_cl(${target}) was given no file.")
  endif()
  if(NOT arg_BASE_DIR)
    set(arg_BASE_DIR .)
  endif()
  cmake_path(ABSOLUTE_PATH arg_BASE_DIR NORMALIZE)
  get_target_property(type ${target} TYPE)

  foreach(file IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${arg_BASE_DIR}" OUTPUT_VARIABLE name)
    string(SHA1 id "${target}/${name}")
    set(source "${CMAKE_CURRENT_BINARY_DIR}/kiln_embedded/${id}.cpp")
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
    add_custom_command(OUTPUT "${source}" DEPENDS "${file}" "${script}" VERBATIM
      COMMAND "${CMAKE_COMMAND}" "-DKILN_EMBED_INPUT=${file}" "-DOUTPUT=${source}" "-DNAME=${name}"
              -DID=${id} -P "${script}"
      COMMENT "Embedding ${name}")
    target_sources(${target} PRIVATE "${source}")
    if(type STREQUAL STATIC_LIBRARY)
      # Nothing refers to the file, so the linker would leave it out.
      set(symbol kiln_embedded_${id})
      if(APPLE OR (WIN32 AND CMAKE_SIZEOF_VOID_P EQUAL 4))
        string(PREPEND symbol _)
      endif()
      if(MSVC)
        target_link_options(${target} INTERFACE /INCLUDE:${symbol})
      else()
        target_link_options(${target} INTERFACE LINKER:-u,${symbol})
      endif()
    endif()
  endforeach()
endfunction()

# The build runs this file as a script, once for each embedded file.
if(CMAKE_SCRIPT_MODE_FILE AND KILN_EMBED_INPUT)
  file(READ "${KILN_EMBED_INPUT}" bytes HEX)
  string(LENGTH "${bytes}" digits)
  string(HEX "${NAME}" name)
  # An array, since MSVC limits the length of a string literal.
  string(REGEX REPLACE ".." "'\\\\x\\0'," bytes "${bytes}")
  string(REGEX REPLACE ".." "\\\\x\\0" name "${name}")
  file(WRITE "${OUTPUT}" "#include <kiln/kernels/embedded_file.hpp>
extern \"C\" const kiln::detail::EmbeddedFile kiln_embedded_${ID};
static constexpr char bytes_${ID}[] = {${bytes} 0};
#ifdef _MSC_VER
#pragma warning(disable : 4073)
#pragma init_seg(lib)
#else
__attribute__((init_priority(101)))
#endif
const kiln::detail::EmbeddedFile kiln_embedded_${ID}(\"${name}\", {bytes_${ID}, ${digits} / 2});
")
endif()
