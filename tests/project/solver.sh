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
symmetric="$banner symmetric\n2 2 3\n"
entries='1 1 4\n2 1 1\n2 2 3\n'
nine=$'sum of the entries: 9\n'
expect 0 "$nine" "\xef\xbb\xbf$banner symmetric\r\n% Note\r\n2 2 3\r\n1 1 4\r\n2 1 1\r\n2 2 3"
expect 0 "$nine" "${symmetric}1 1 0.400D+01\n2 1 1\n2 2 30d-1\n"
expect 0 "$nine" "${symmetric// /\\t}$entries"
expect 0 "$nine" "$banner symmetric\n%$(printf '%3000s' 7)\n2 2 3\n$entries"
expect 0 "$nine" "${symmetric}1 1 4\n1 2 1\n2 2 3\n"
expect 0 "$nine" "$banner general\n2 2 4\n1 2 1\n$entries"
expect 0 "$nine" "$symmetric$entries\n \n\n"
[[ $("$solver" "$file" 2>&1 | wc -l) == 3 ]]

expect 1 ':5: expected a row and a column' "${symmetric}1 1 4\n2 1 1\n2 2 4,5\n"
expect 1 'found "0 0 4"' "${symmetric}0 0 4\n1 0 1\n1 1 3\n"
expect 1 ':1: expected the banner' 'hello\n'
expect 1 ':2: expected the numbers of rows' "$banner general\n2 2\n$entries"
expect 1 'UTF-8' '\xff\xfe%\0%\0'
expect 1 'square' "$banner general\n2 3 2\n1 1 1\n2 2 1\n"
expect 1 'premature EOF' "$banner general\n9 9 900000\n1 1 1\n"
expect 1 'more entries' "$banner general\n2 2 2\n$entries"
expect 1 'out of range' "$banner general\n2 2 2\n1 1 1\n7 2 1\n"
expect 1 'twice' "$banner symmetric\n2 2 4\n1 2 1\n$entries"
expect 1 'not hold a symmetric' "$banner general\n2 2 3\n$entries"
