#!/usr/bin/env bash
# Usage: install.sh CMAKE BUILD_FOLDER [CMAKE_OPTION...]
# Installs Kiln, moves the installation, then builds and runs a project that finds it.
set -eu
cmake=$1 build=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$cmake" --install "$build" --prefix "$work/first" >/dev/null
mv "$work/first" "$work/moved prefix"
(cd "$(dirname "$0")/../../include" && find . -type f) | while read -r header; do
  ls "$work/moved prefix/include/$header" >/dev/null
done
"$cmake" -S "$(dirname "$0")/consumer" -B "$work/build" "-DCMAKE_PREFIX_PATH=$work/moved prefix" "$@"
"$cmake" --build "$work/build"
cd "$work"
build/consumer
build/wrapper_alone
if [[ $(find "moved prefix" -name 'libkiln_fft.*') ]]; then build/spectrum; fi
if [[ $(find "moved prefix" -name 'libkiln_mpi.*') ]]; then build/ranks; fi
