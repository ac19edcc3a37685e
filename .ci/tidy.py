"""Runs clang-tidy over a build's files, a folder at a time.

Nearly all of its time goes to the headers, so the files of a folder that share their flags are
linted as one. Where their private names clash, the group is halved until they do not.
"""
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

root, build = (Path(folder).resolve() for folder in sys.argv[1:3])
jobs = int(sys.argv[3])
wanted = [Path(path).resolve() for path in sys.argv[4:]] or [root]
CLASH = re.compile("error: .*(redefinition|ambiguous|conflicts|cannot be overloaded)")


def run(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def family(file):
    """The folder that a file is linted with. The small folders of these layers count as one."""
    layer = file.relative_to(root).parts[0]
    return root / layer if layer in ("engine", "ranges", "algorithms") else file.parent


def groups():
    flags_of = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags_of[Path(entry["file"]).resolve()] = tuple(words[1 : words.index("-o")])
    # For the files that scripts compile, and not the build.
    plain = ("-std=c++20", "-Wall", "-Wextra", "-Werror", f"-I{root}", f"-I{root}/include",
             f"-I{build}/include",
             *(f"-isystem{folder}" for folder in run("mpicxx", "--showme:incdirs").stdout.split()))

    found = defaultdict(list)
    for name in run("git", "-C", root, "ls-files", "-co", "--exclude-standard", "*.cpp").stdout.split():
        file = root / name
        if not any(file.is_relative_to(path) for path in wanted):
            continue
        text = file.read_text()
        if file not in flags_of and "// error: " in text:
            continue  # A misuse test, which is meant not to compile.
        found[file if "int main(" in text else family(file), flags_of.get(file, plain)].append(file)
    listed = [(files, flags) for (_, flags), files in found.items()]
    return sorted(listed, key=lambda group: -sum(file.stat().st_size for file in group[0]))


def lint(files, flags):
    with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=build) as joined:
        joined.writelines(f'#include "{file}"  // NOLINT\n' for file in files)
        joined.flush()
        source = joined.name if len(files) > 1 else files[0]
        result = run("clang-tidy-14", "--quiet", f"--config-file={root}/.clang-tidy", source,
                     "--", *flags)
    if len(files) > 1 and CLASH.search(result.stdout):
        print(f"Splitting {files[0].parent.relative_to(root)}, which does not compile as one")
        half = len(files) // 2
        return lint(files[:half], flags) & lint(files[half:], flags)
    print(files[0].relative_to(root), f"and {len(files) - 1} more" * (len(files) > 1), flush=True)
    if result.returncode != 0:
        print(result.stdout, flush=True)
    return result.returncode == 0


work = groups()
with ThreadPoolExecutor(jobs) as pool:
    clean = list(pool.map(lambda group: lint(*group), work))
print(f"clang-tidy read {sum(len(files) for files, _ in work)} files, "
      f"and {clean.count(False)} of {len(work)} groups have findings.")
sys.exit(0 if work and all(clean) else 1)
