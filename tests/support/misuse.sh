#!/usr/bin/env bash
# Usage: misuse.sh FILE COMPILER_ID COMPILER [FLAG...]
# Compiles FILE once, and matches its errors with its `// error: <text>` comments.
set -eu
file=$1 id=$2
shift 2
flags=(-std=c++20 -fsyntax-only -w -ftemplate-backtrace-limit=0)
[[ $id == GNU ]] || flags+=(-ferror-limit=0)
LC_ALL=C "$@" "${flags[@]}" "$file" 2>&1 |
  awk -v file="$file" -v id="$id" -f "$(dirname "$0")/misuse.awk" "$file" -
