#!/usr/bin/env bash
# Usage: solver.sh PROGRAM
# Runs the conjugate-gradient example on its own problem, and on good and bad files.
set -eu
solver=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
file="$work/a matrix é.mtx"

# expect STATUS TEXT CONTENT: given a file of that content, it ends so and prints that text.
expect() {
  local status=0 output
  printf '%b' "$3" >"$file"
  output=$("$solver" "$file" 2>&1) || status=$?
  [[ $status == "$1" && $output == *"$2"* ]] && return
  printf 'FAILED on:\n%b\nexpected status %s and "%s", got %s and:\n%s\n' \
    "$3" "$1" "$2" $status "$output"
  exit 1
}

"$solver"
banner='%%MatrixMarket matrix coordinate real'
expect 0 '2 unknowns' "\xef\xbb\xbf$banner symmetric\r\n% Note\r\n2 2 3\r\n1 1 4\r\n2 1 1\r\n2 2 3\r\n"
expect 1 'not a Matrix Market file' 'hello\n'
expect 1 'square' "$banner general\n2 3 2\n1 1 1\n2 2 1\n"
expect 1 'too few entries' "$banner general\n9 9 900000\n1 1 1\n"
expect 1 'outside the matrix' "$banner general\n2 2 2\n1 1 1\n7 2 1\n"
expect 1 'symmetric' "$banner general\n2 2 3\n1 1 4\n2 1 1\n2 2 3\n"
