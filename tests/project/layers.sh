#!/usr/bin/env bash
# Usage: layers.sh ROOT
# Enforces the layer rule over the sources below ROOT:
#
#   core <- dsl <- codegen <-+
#                            +- algorithms <- distributed
#   core <- ocl <- exec    <-+
set -eu
cd "$1"
broken=0

# forbid REASON PATTERN PATH...: no line of code in the paths may match the pattern.
forbid() {
  local reason=$1 pattern=$2 found
  shift 2
  found=$(grep -rnsE --include='*.[ch]pp' "$pattern" "$@" | grep -vE '^[^:]*:[0-9]+:\s*//' || true)
  [[ -z $found ]] || { printf '%s:\n%s\n\n' "$reason" "$found"; broken=1; }
}

include='^\s*#\s*include\s*["<]'

# layer NAME SOURCE_FOLDER FORBIDDEN_LAYERS
layer() {
  forbid "The $1 layer must not include ${3//|/, }" \
    "$include(\.\./)*(kiln/|runtime/|embedded/)?($3)(/|\.hpp)" \
    "$2" "include/kiln/$1" "include/kiln/$1.hpp"
}

top='distributed|mpi'
layer core core "dsl|codegen|ocl|exec|algorithms|$top"
layer dsl dsl "codegen|ocl|exec|algorithms|$top"
layer codegen codegen "ocl|exec|algorithms|$top"
layer ocl runtime/ocl "dsl|codegen|exec|algorithms|$top"
layer exec runtime/exec "dsl|codegen|algorithms|$top"
layer algorithms algorithms "$top"

forbid "Only the top layer may include the whole library" "${include}kiln/kiln\.hpp" \
  core dsl codegen runtime/{ocl,exec} algorithms include/kiln/{core,dsl,codegen,ocl,exec,algorithms}
forbid "The compiler's layers must not know the OpenCL API" "${include}CL/" \
  {.,include/kiln}/{core,dsl,codegen}
forbid "The algorithms must reach OpenCL through the executor" '(^|[^"[:alnum:]_])cl[A-Z]\w+\(' \
  {.,include/kiln}/algorithms
forbid "The distributed layer must keep to the public API" \
  "$include(core|dsl|codegen|runtime/(ocl|exec)|algorithms)/" runtime/distributed runtime/mpi
forbid "A public header must not include a private one" \
  "$include(\.\./)*(core|dsl|codegen|runtime|algorithms|embedded)/" include
forbid "A public header must stay light" \
  "$include((unordered_)?(map|set)>|(shared_)?mutex>|[iofs]+stream>|fmt/|xxhash|range/v3/all)" include

((broken)) || echo "Every layer keeps to the rule."
exit $broken
