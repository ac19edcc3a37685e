# Generates a header for each released path whose contents live elsewhere. A row gives the path,
# and then the headers that declare what it offered. All are below kiln/ and end in .hpp.
set(kiln_forwarded
  "algorithms/assign: ranges/assign"
  "algorithms/buffer: ranges/containers/buffer"
  "algorithms/compile: kernels/compile"
  "algorithms/elements: ranges/elements"
  "algorithms/embedded_file: kernels/embedded_file"
  "algorithms/expression: ranges/expressions/operators"
  "algorithms/expression_math: ranges/expressions/math"
  "algorithms/grid: engine/grid"
  "algorithms/host_range: ranges/containers/host_range"
  "algorithms/image: kernels/image"
  "algorithms/kernel_argument: kernels/kernel_argument"
  "algorithms/launch: kernels/launch"
  "algorithms/mapping: ranges/containers/mapping"
  "algorithms/mirror: ranges/containers/mirror"
  "algorithms/mixing: kernels/mixing"
  "algorithms/module: kernels/module"
  "algorithms/placement: ranges/placement"
  "algorithms/range: ranges/range"
  "algorithms/scalar: ranges/containers/scalar"
  "algorithms/shape: ranges/shape"
  "algorithms/shapes: algorithms/shapes/axis algorithms/shapes/broadcast algorithms/shapes/reshape algorithms/shapes/stencil"
  "algorithms/shapes/axis: algorithms/axis"
  "algorithms/shapes/broadcast: ranges/shapes/broadcast algorithms/transform"
  "algorithms/shapes/reshape: ranges/shapes/reshape algorithms/transform"
  "algorithms/shapes/stencil: ranges/shapes/stencil algorithms/transform"
  "algorithms/source_of: engine/source_of"
  "algorithms/span: engine/span"
  "algorithms/svm_vector: ranges/containers/svm_vector"
  "algorithms/view: ranges/containers/view"
  "algorithms/views: algorithms/views/compute algorithms/views/filter algorithms/views/select algorithms/views/zip"
  "algorithms/views/compute: ranges/views/compute algorithms/transform"
  "algorithms/views/filter: ranges/views/filter algorithms/transform algorithms/compaction"
  "algorithms/views/lazy: ranges/views/lazy algorithms/transform"
  "algorithms/views/select: ranges/views/select algorithms/transform"
  "algorithms/views/zip: ranges/views/zip algorithms/transform"
  "dsl/item: kernels/item"
)

set(KILN_FORWARDING_DIR ${PROJECT_BINARY_DIR}/include)
foreach(row IN LISTS kiln_forwarded)
  string(REGEX MATCHALL "[^: ]+" paths "${row}")
  list(POP_FRONT paths released)
  list(TRANSFORM paths REPLACE "(.+)" "#include <kiln/\\1.hpp>\n")
  list(JOIN paths "" includes)
  file(CONFIGURE OUTPUT ${KILN_FORWARDING_DIR}/kiln/${released}.hpp
       CONTENT "// Generated, so that this path keeps working.\n#pragma once\n\n${includes}")
endforeach()
