# shellcheck shell=bash
# What the commands in tools/ and .ci/ share: installing packages, and building.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034
build=${KILN_BUILD_DIR:-$root/build}
jobs=${KILN_JOBS:-$(nproc)}

library_packages=(g++ cmake ninja-build opencl-c-headers ocl-icd-libopencl1 pocl-opencl-icd
  libboost-dev libfmt-dev libxxhash-dev librange-v3-dev nlohmann-json3-dev libstb-dev libexif-dev
  libvkfft-dev)
# shellcheck disable=SC2034
test_packages=("${library_packages[@]}" catch2 libeigen3-dev libclblast-dev
  libsuitesparse-dev libopenmpi-dev openmpi-bin ocl-icd-opencl-dev)
# Debian 13 has no Oclgrind, and the tests that need it then say that they were skipped.
grep -qsx VERSION_CODENAME=trixie /etc/os-release || test_packages+=(oclgrind)
# shellcheck disable=SC2034
bench_packages=("${library_packages[@]}" libtbb-dev libhwy-dev ocl-icd-opencl-dev)
bench_packages+=(libclblast-dev libopenblas-dev libabsl-dev)

# Where the steps of CI keep drivers and compilers, out of the system's list of drivers.
ci_cache=${XDG_CACHE_HOME:-$HOME/.cache}/kiln-ci

# skip_step REASON: ends a step of .ci/run that this machine cannot run in full.
skipped_status=77
skip_step() {
  echo "SKIPPED: $1"
  exit $skipped_status
}

# Installs those of the given Debian or Ubuntu packages that are missing, saying which first.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "Not Debian or Ubuntu, so the equivalents of these are taken as installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) == *[ih]i* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing the missing packages: ${missing[*]}" >&2
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "That needs root, and there is no sudo. As root: apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  # One unreachable source must not stop the packages that the others hold.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# cached NAME COMMAND...: runs the command with a folder of $ci_cache as its last argument, unless
# an earlier run has filled that.
cached() {
  local folder=$ci_cache/$1
  [[ ! -e $folder/complete ]] || return 0
  rm -rf "$folder"
  mkdir -p "$ci_cache"
  "${@:2}" "$folder"
  touch "$folder/complete"
}

# unpack_package PACKAGE FOLDER: its files, without installing it or what it needs.
unpack_package() {
  mkdir -p "$2"
  (cd "$2" && { apt-get download -qq "$1" || { apt-get update -qq && apt-get download -qq "$1"; }; } &&
    dpkg -x ./*.deb .)
}

# conda_prefix PACKAGE FOLDER
conda_prefix() {
  command -v micromamba >/dev/null ||
    skip_step "micromamba is not installed, and $1 comes from conda-forge."
  micromamba create --yes --quiet --prefix "$2" --override-channels -c conda-forge "$1"
}

# configure FOLDER [CMAKE_OPTION...]: says nothing unless it fails. A new folder starts from the
# preset "quick", and an old one keeps its settings.
configure() {
  local folder=$1 options=() output
  shift
  [[ -e $folder/CMakeCache.txt || ${1:-} == --preset ]] || options+=(--preset quick)
  output=$(cmake -S "$root" -B "$folder" "${options[@]}" "$@" 2>&1) || {
    echo "$output" >&2
    return 1
  }
}

# compile FOLDER [TARGET...]: progress goes to standard error.
compile() {
  local folder=$1
  shift
  # Ninja is told to go on after an error, so that one run shows them all.
  local keep_going=()
  [[ ! -e $folder/build.ninja ]] || keep_going=(-- -k 0)
  cmake --build "$folder" --parallel "$jobs" --target "${@:-all}" "${keep_going[@]}" >&2
}

# run_tests FOLDER [CTEST_OPTION...]: also lists each case that was skipped, with its reason.
run_tests() {
  local folder=$1 status=0
  shift
  ctest --test-dir "$folder" --parallel "$jobs" --output-on-failure --no-tests=error \
    --timeout 900 "$@" || status=$?
  awk '/^[0-9]+\/[0-9]+ Test: / { test = $3 }
       sub(/^SKIPPED /, "") && !seen[test, $0]++ {
         if (!count++) print "\nSkipped on this machine:"
         print "  [" test "] " $0
       }' "$folder/Testing/Temporary/LastTest.log"
  return $status
}
