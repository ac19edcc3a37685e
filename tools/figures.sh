# shellcheck shell=bash
# What gpu-figures and cpu-figures share. Both take FOLDER [PROGRAMS]. PROGRAMS is a folder with the
# benchmarks and the test layer, built on another machine; without it they are built here.
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

out=${1:?Usage: $0 FOLDER [PROGRAMS]}
programs=${2:-$build/bench}
# shellcheck disable=SC2034
layer=$(realpath -m "${2:-$build/tests/ocl}/libkiln_test_layer.so")
if (($# < 2)); then
  need_packages "${bench_packages[@]}" "${test_packages[@]}"
  configure "$build" -DKILN_BUILD_TESTS=ON -DKILN_BUILD_BENCH=ON
  compile "$build" kiln-{bench,lambdas,programs,products,gradients,costs,scaling} kiln_test_layer
fi
mkdir -p "$out"

# A step that fails does not stop the others, but fails the whole.
failed=()
trap '((${#failed[@]} == 0)) || { echo "FAILED: ${failed[*]}" >&2; exit 1; }' EXIT

# record NAME COMMAND...: keeps what it prints in FOLDER.
record() {
  echo "=== $1, after $SECONDS s"
  "${@:2}" | tee "$out/$1.md" || failed+=("$1")
}

# measure NAME ARGUMENT...: the same for kiln-bench.
measure() { record "$1" "$programs/kiln-bench" --json "$out/$1.json" "${@:2}"; }

# draw ARGUMENT...: charts of the results whose names start with "main-".
draw() {
  local results=("$out"/main-*.json)
  "$programs/kiln-bench" "${results[@]/#/--from=}" "$@" >/dev/null || failed+=(charts)
}
