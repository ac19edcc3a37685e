"""Usage: released.py TABLE FOLDER

Writes a source into FOLDER for each header of TABLE. It includes that header alone, and uses each
public name that the header offered, by itself or through the headers that it included.
"""
import re
import sys
from functools import cache
from pathlib import Path

table, folder = map(Path, sys.argv[1:])
text = re.sub(r"^#.*\n", "", table.read_text(), flags=re.M)
entries = {path: words.split() for path, words in re.findall(r"^(\S+):(.*(?:\n .*)*)", text, re.M)}


@cache
def offered(path):
    return frozenset().union(*(offered(w[1:]) if w[0] == "+" else {w} for w in entries[path]))


def use(name):
    if name.startswith("KILN_"):
        return f"#ifndef {name}\n#error {name} is not defined\n#endif\n"
    # Names of different namespaces would clash in one.
    scope = f"kiln::{name}".rpartition("::")[0]
    return f"namespace uses_{scope.replace('::', '_')} {{ using ::kiln::{name}; }}\n"


for path in entries:
    source = f"#include <kiln/{path}.hpp>\n" + "".join(map(use, sorted(offered(path))))
    (folder / f"{path.replace('/', '-')}.cpp").write_text(source)
print(f"{len(entries)} headers offered {len(frozenset().union(*map(offered, entries)))} names.")
