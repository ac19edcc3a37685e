#!/usr/bin/env bash
# Usage: coverage.sh ROOT CL_H
# Holds the wrapper to <CL/cl.h>: each entry point that is not deprecated is called and has a row in
# the manual, and each query's key has the number of the constant that it is named after.
set -eu
cd "$1"
header=$2
broken=0
fault() { echo "$1"; broken=1; }

entry_points=$(tr '\n' ' ' <"$header" | tr ';' '\n' | grep -v DEPRECATED | grep -oP 'CL_API_CALL\s+\Kcl\w+')
[[ $(wc -l <<<"$entry_points") -ge 100 ]] || fault "$header gave too few entry points"
for name in $entry_points; do
  # Retains and releases are spelled by one macro.
  [[ $name =~ ^cl(Retain|Release) ]] || grep -qw "$name" runtime/ocl/*.cpp || fault "$name is never called"
  grep -qw "$name" docs/entry-points.md || fault "$name is not in docs/entry-points.md"
done

declare -A prefix=([memory]=MEM [build]='PROGRAM(_BUILD)?' [work_group]=KERNEL [device]='(DEVICE|DRIVER)')
while read -r kind key number; do
  [[ $key == driver_version ]] && key=version
  constant="CL_${prefix[$kind]-${kind^^}}_${key^^}"
  # The one query of half precision belongs to an extension.
  [[ $key == half_fp_config ]] || grep -qiE "define $constant +0x0*${number#0x}\b" "$header" ||
    fault "${kind}_info::$key is $number, which is not $constant"
done < <(sed -nE 's/^namespace (\w+)_info \{/\1/p; s/.*Key<.*> (\w+)\{(0x\w+).*/\1 \2/p' include/kiln/ocl/*_info.hpp |
  awk 'NF == 1 { kind = $1; next } { print kind, $0 }')
exit $broken
