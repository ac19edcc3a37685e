#!/usr/bin/env bash
# Usage: kiln-info.sh PROGRAM LINKED
# Runs kiln-info with a device, with bad input, without a driver and, unless LINKED is 1, without a
# loader.
set -eu
program=$1
empty=$(mktemp -d)
trap 'rm -rf "$empty"' EXIT

# expect STATUS PATTERN COMMAND...
expect() {
  local wanted=$1 pattern=$2 status=0 output
  shift 2
  output=$("$@" 2>&1) || status=$?
  [[ $status == "$wanted" && $output =~ $pattern ]] && return
  printf '%s\nended with %s, not %s, or lacks "%s":\n%s\n' "$*" "$status" "$wanted" "$pattern" "$output"
  exit 1
}

expect 0 'default\].*features.*Self-test passed' "$program"
expect 0 '^Usage' "$program" --help
expect 2 'unknown option "--frob"' "$program" --frob
expect 1 'matches no device' env KILN_DEVICE=abacus "$program" --no-test
expect 1 '^Loader.*pocl-opencl-icd.*RUSTICL_ENABLE' env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS="$empty" "$program"
if [[ $2 != 1 ]]; then
  touch "$empty/libOpenCL.so.1"
  expect 1 '^No loader.*ocl-icd-libopencl1' env LD_LIBRARY_PATH="$empty:${LD_LIBRARY_PATH-}" "$program"
fi
