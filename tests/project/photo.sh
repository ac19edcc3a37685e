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

# A grey JPEG of 3 x 2 flat blocks, at the levels 65, 97, ... 225, with the EXIF orientation $1.
jpeg() {
  printf '\377\330\377\341\0\42Exif\0\0MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0%b\0\0\0\0\0\0' "\\x$1"
  printf '\377\333\0\103\0' && printf '\10%.0s' {1..64}       # The quantisation table.
  printf '\377\300\0\13\10\0\20\0\30\1\1\21\0'                # 24 x 16 pixels.
  printf '\377\304\0\24\0\1' && printf '\0%.0s' {1..15} && printf '\6' # A block is a step of 6 bits,
  printf '\377\304\0\24\20\1' && printf '\0%.0s' {1..16}      # and nothing else.
  printf '\377\332\0\10\1\1\0\0\77\0\0\100\100\100\100\100\377\331'
}

# A PGM of those blocks. Each argument is a row of their numbers.
blocks() {
  local row k level
  printf 'P5 %d %d 255\n' $((8 * ${#1})) $((8 * $#))
  for row in "$@"; do
    for ((k = 0; k < 64 * ${#row}; ++k)); do
      printf -v level '\\x%x' $((65 + 32 * ${row:k / 8 % ${#row}:1}))
      printf '%b' "$level"
    done
  done
}

upright=('012 345' '210 543' '543 210' '345 012' '03 14 25' '30 41 52' '52 41 30' '25 14 03')
for orientation in {1..8}; do
  jpeg "$orientation" >turned.jpg
  read -ra rows <<<"${upright[orientation - 1]}"
  blocks "${rows[@]}" >upright.pgm
  expect 0 wrote "$photo" turned.jpg "turned $orientation.png"
  expect 0 wrote "$photo" upright.pgm upright.png
  expect 0 '' cmp "turned $orientation.png" upright.png
done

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
