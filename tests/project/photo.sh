#!/usr/bin/env bash
# Usage: photo.sh PROGRAM
# Runs the photo example on good and bad input.
set -eu
photo=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export KILN_CACHE_DIR=$work/cache

# expect STATUS TEXT COMMAND...: the command ends with that status and prints that text.
expect() {
  local wanted=$1 text=$2 status=0 output
  shift 2
  output=$("$@" 2>&1) || status=$?
  [[ $status == "$wanted" && $output == *"$text"* ]] && return
  printf 'FAILED: %s\nexpected status %s and "%s", got %s and:\n%s\n' \
    "$*" "$wanted" "$text" $status "$output"
  exit 1
}

# Red, green, blue and black: (0.2126 + 0.7152 + 0.0722) * 255 / 4.
printf 'P6 2 2 255\n\377\0\0\0\377\0\0\0\377\0\0\0' >'four pixéls.ppm'
expect 0 'mean luminance: 63.75' "$photo" 'four pixéls.ppm' four.png

# A picture of one colour has no levels to stretch and no edges, so it comes out as it went in.
printf 'P6 1 1 255\n\144\62\310' >flat.ppm
expect 0 'mean luminance: 71.46' "$photo" flat.ppm flat.png
expect 0 'mean luminance: 71.46' "$photo" flat.png again.png

expect 0 'device: ' "$photo"
expect 0 'mean luminance: ' "$photo" out.png again.png

echo precious >kept.png
head -c 2000 out.png >cut.png
expect 1 'cannot read missing.png' "$photo" missing.png kept.png
expect 1 'cannot read cut.png' "$photo" cut.png kept.png
expect 1 'cannot read kept.png' "$photo" kept.png kept.png
expect 1 KILN_DEVICE env KILN_DEVICE=no-such-device "$photo" flat.png kept.png
expect 0 precious cat kept.png
expect 1 'cannot write nowhere/out.png' "$photo" flat.png nowhere/out.png
expect 2 usage "$photo" flat.png
