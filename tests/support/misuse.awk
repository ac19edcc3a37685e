# Reads a source file and then its compiler's output. The output is cut into reports: an error with
# the lines that say what led to it, which g++ prints before the error and clang after. A report
# that names no line of the file continues the one before.

function close_report(    n, lines, i, expected) {
  if (failed_here) {
    if (named == "") named = named_before
    n = split(named, lines, " ")
    for (i = 1; i <= n; i++) {
      if (lines[i] in wanted) {
        expected = 1
        got[lines[i]] = got[lines[i]] report
      }
    }
    if (!expected) {
      printf "An error that no line asks for:\n%s\n", report
      stray++
    }
  }
  if (named != "") named_before = named
  report = named = ""
  failed_here = 0
}

NR == FNR {
  if (match($0, /\/\/ error: /)) wanted[FNR] = substr($0, RSTART + RLENGTH)
  next
}

/^(In file included| +) from / { next }

# Compilers quote source lines, and a cure may stand in one of Kiln's. The file's own hold the answers.
/\/\/ error: / { next }

{
  is_error = / error: /
  in_file = index($0, file ":") == 1
  if (id == "GNU" ? (/: (In |At global)/ && !/: In substitution/) || (is_error && in_file && failed_here) : is_error) {
    close_report()
  }
  report = report $0 "\n"
  if (is_error) failed_here = 1
  if (in_file && (line = substr($0, length(file) + 2) + 0) > 0) named = named " " line
}

END {
  close_report()
  for (line in wanted) {
    if (index(got[line], wanted[line])) {
      refused++
    } else {
      printf "%s:%d: expected an error with \"%s\", got:\n%s\n", file, line, wanted[line],
             got[line] == "" ? "none" : got[line]
      missed++
    }
  }
  printf "%d refused as expected, %d not, %d other errors\n", refused, missed, stray
  exit (missed || stray || !refused)
}
