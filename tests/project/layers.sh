#!/usr/bin/env bash
# Usage: layers.sh ROOT
# Enforces the layer rule over the sources below ROOT:
#
#   core <- dsl <- codegen <-+
#                            +- engine <- ranges <- algorithms, kernels <- distributed
#   core <- ocl <- exec    <-+
#
# A layer knows only itself and the layers that its arrows lead to. It neither includes the others,
# nor mentions their paths, nor uses or declares a name that only they define.
set -euo pipefail
scripts=$(cd "$(dirname "$0")" && pwd)
cd "$1"
broken=0

layers=()
declare -A folders known

# layer NAME 'LAYER_BELOW...' FOLDER...
layer() {
  local name=$1 below folder
  layers+=("$name")
  known[$name]=$name
  for below in $2; do known[$name]+=" ${known[$below]}"; done
  shift 2
  folders[$name]=$*
  for folder in "$@"; do
    [[ -d $folder ]] || { echo "The folder $folder of the $name layer is missing." && exit 1; }
  done
  if [[ -e include/kiln/$name.hpp ]]; then folders[$name]+=" include/kiln/$name.hpp"; fi
}

layer core '' core include/kiln/core
layer dsl core dsl include/kiln/dsl
layer codegen dsl codegen
layer ocl core runtime/ocl include/kiln/ocl
layer exec ocl runtime/exec include/kiln/exec
layer engine 'codegen exec' engine include/kiln/engine
layer ranges engine ranges include/kiln/ranges
layer algorithms ranges algorithms include/kiln/algorithms
layer kernels ranges kernels include/kiln/kernels
layer distributed 'algorithms kernels' distributed include/kiln/distributed

# report REASON FINDINGS
report() {
  [[ -z $2 ]] || { printf '%s:\n%s\n\n' "$1" "$2" && broken=1; }
}

# files_of 'LAYER...'
files_of() {
  local name paths
  for name in $1; do
    read -ra paths <<<"${folders[$name]}"
    find "${paths[@]}" -type f \( -name '*.[ch]pp' -o -name '*.cl' -o -name '*.inc' \) | sort
  done
}

# lines PATTERN: the lines that match, in the files on standard input.
lines() { xargs -r grep -HnE "$1" || true; }

# code PATTERN: the same, where the match is not in a comment.
code() { lines "$1" | sed -E 's@(^[^:]*:[0-9]+:|\s)//.*@\1@' | grep -E "$1" || true; }

include='#\s*include\s*["<](\.\./)*'
all=${layers[*]}

for name in "${layers[@]}"; do
  others=
  for other in "${layers[@]}"; do
    [[ " ${known[$name]} " == *" $other "* ]] || others+=${others:+|}$other
  done
  [[ $others ]] || continue
  report "The $name layer must not include or mention a path of ${others//|/, }" "$(
    files_of "$name" |
      lines "(^|[^[:alnum:]_/]|\.\./)((include/)?kiln/|runtime/|embedded/)?($others|mpi)(/\w|\.hpp)")"
done

report "A layer must not name what only a layer that it does not know defines" "$(
  for name in "${layers[@]}"; do
    files_of "$name" | sed -n "/\.[ch]pp$/s/.*/$name & ${known[$name]}/p"
  done | awk -f "$scripts/names.awk")"

report "No layer may include the whole library" \
  "$(files_of "$all" | code "${include}kiln/kiln\.hpp")"
report "The compiler's layers must not know the OpenCL API" \
  "$(files_of 'core dsl codegen' | code "${include}CL/")"
report "The layers above the executor must reach OpenCL through it or the wrapper" \
  "$(files_of 'engine ranges algorithms kernels distributed' | code '(^|[^"[:alnum:]_])cl[A-Z]\w+\(')"
report "The distributed layer must keep to the public API" "$(files_of distributed |
  code "$include(core|dsl|codegen|runtime|engine|ranges|algorithms|kernels|embedded)/")"

headers=$(find include -name '*.hpp')
report "A public header must not include a private one" \
  "$(code "$include(${all// /|}|runtime|embedded)/" <<<"$headers")"
report "A public header must stay light, and need no private dependency" "$(code \
  "$include((unordered_)?(map|set)>|(shared_)?mutex>|[iofs]+stream>|fmt/|xxhash|nlohmann/|range/v3/)" \
  <<<"$headers")"

report "Only core/system/ may know the operating system, and nothing may need GCC" "$(
  files_of "$all" | sed -n '/^core\/system\//d; /pp$/p' |
    code "$include(unistd|fcntl|dlfcn|dirent|pthread|windows|sys/\w+)\.h>|__int128|__builtin_\w+_overflow")"

# What depends on the hardware belongs to the primitives, the traits and the tuning table.
portable=$(files_of 'ranges algorithms' && files_of kernels | sed -n '/\.cl$/p')
report "An algorithm must leave assembly to the primitives" \
  "$(code '\b(__asm__|__asm|asm)\b' <<<"$portable")"
report "An algorithm must not test the group form" \
  "$(code '\b(KILN_PTX|KILN_SUB_GROUPS|KILN_SHUFFLE_WORD|group_form|GroupForm)\b' <<<"$portable")"
report "An algorithm must not name a driver" "$(code \
  '\bDriver\b|(\.|->)driver\b|driver_of|NVIDIA|[Nn]vidia|P[Oo]CL|pocl|[Oo]clgrind|\b[Ii]ntel(\b|_)|__NV' \
  <<<"$portable")"

((broken)) || echo "Every layer keeps to the rule."
exit $broken
