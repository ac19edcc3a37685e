#!/usr/bin/env bash
# Usage: oclgrind.sh OCLGRIND TEST_PROGRAM [ARGUMENT...]
# Runs a test program under Oclgrind's race detector, and fails on any report. Oclgrind leaves the
# exit status alone and restarts its --log file with each context, so standard error is read.
set -eu
oclgrind=$1
shift
reports=$(mktemp)
trap 'rm -f "$reports"' EXIT

unset KILN_DEVICE
status=0
KILN_TEST_PLATFORM=Oclgrind "$oclgrind" --data-races --max-errors 10 "$@" 2>"$reports" || status=$?

# Its compiler counts its diagnostics there too.
if grep -Ev '^$|^[0-9]+ (warning|error).* generated\.$' "$reports"; then
  echo "FAILED: Oclgrind reported the above."
  exit 1
fi
exit $status
