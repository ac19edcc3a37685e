"""Usage: snippets.py FOLDER PAGE...

Writes the C++ of Markdown pages into FOLDER, as sources whose errors name the page and its line.

A block that holds `int main(` is a whole program, PAGE-LINE.program.cpp. The other blocks of a page
go into one function in PAGE.cpp, where each sees the names of those before it and of snippets.hpp.
A comment `<!-- cpp: CODE -->` is such a block that readers do not see. A line that ends in
`// error: ...` shows a mistake, and is left out. An OpenCL C block whose first line is `// NAME.cl`
is written to that file, for the programs to read.
"""
import re
import sys
from pathlib import Path

BLOCK = re.compile(
    r"^(?P<indent> *)```(?P<language>[\w+]*)\n(?P<shown>.*?)^ *```$|<!-- cpp:(?P<hidden>.*?)-->",
    re.M | re.S)
# What cannot stand inside a function: a directive, a type, or the definition of a function.
OUTER = re.compile(r"#|(struct|class|enum|template|namespace|KILN_STRUCT|BOOST_HANA_\w+)\b"
                   r"|(?!else|return)[\w:<>,&* ]+ \w+\([^=;]*\) \{")


def blocks(text):
    """Yields the language, the first line's number and the lines of each block."""
    for match in BLOCK.finditer(text):
        part = "shown" if match["hidden"] is None else "hidden"
        margin = len(match["indent"] or "")
        lines = [line[margin:] for line in match[part].lstrip(" " * (part == "hidden")).splitlines()]
        language = "cpp" if part == "hidden" else match["language"]
        yield language, text.count("\n", 0, match.start(part)) + 1, lines


def split(page, first, lines):
    """Returns the code for namespace scope, and the code for the function."""
    outer, inner, depth = [], [], 0
    target = inner
    for number, line in enumerate(lines, first):
        if depth == 0 and not line.startswith(" "):
            follows_template = target is outer and re.fullmatch(r"template <.*>", previous)
            target = outer if OUTER.match(line) or follows_template else inner
        previous = line.split("//")[0].rstrip()
        depth += previous.count("{") - previous.count("}")
        if "// error" not in line:
            target.append(f'#line {number} "{page}"\n{line}\n')
    return "".join(outer), "".join(inner)


def extract(page, folder):
    outers, inners = [], []
    for language, first, lines in blocks(page.read_text(encoding="utf-8")):
        code = "\n".join(lines) + "\n"
        if language == "c" and (name := re.match(r"// ([\w.-]+\.(cl|h))\n", code)):
            (folder / name[1]).write_text(code)
        elif language in ("cpp", "c++") and "int main(" in code:
            (folder / f"{page.stem}-{first}.program.cpp").write_text(f'#line {first} "{page}"\n{code}')
        elif language in ("cpp", "c++"):
            outer, inner = split(page, first, lines)
            outers.append(outer)
            inners.append("{\n" + inner)
    if inners:
        (folder / f"{page.stem}.cpp").write_text(
            "".join(outers) + "void page() {\n" + "".join(inners) + "}" * len(inners) + "}\n")


for path in sys.argv[2:]:
    extract(Path(path), Path(sys.argv[1]))
