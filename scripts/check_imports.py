"""Fails if Rust source files import each other in a circle. Give it each crate's root file."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]


def modules_of(root: Path) -> dict[Module, Path]:
    found: dict[Module, Path] = {(): root}
    for file in root.parent.rglob("*.rs"):
        parts = file.relative_to(root.parent).with_suffix("").parts
        if parts not in (("lib",), ("main",)) and parts[-1] != "tests":
            found[parts[:-1] if parts[-1] == "mod" else parts] = file
    return found


def flatten(tree: str) -> Iterator[Module]:
    """`a::{b, c::d}` gives (a, b) and (a, c, d)."""
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        members = (group[1] + member for member in group[2].split(",") if member)
        tree = tree[: group.start()] + ",".join(members) + tree[group.end() :]
    return (tuple(path.split("::")) for path in tree.split(","))


def imports_of(module: Module, file: Path) -> Iterator[Module]:
    """The paths that a file names, from its crate's root. Comments and unit tests do not count."""
    text = re.sub(r"//.*", "", file.read_text().split("#[cfg(test)]\nmod tests")[0])
    statement = re.compile(r"\buse ([^;]+);")
    elsewhere = re.findall(r"(?<!\$)\b(?:crate|super)(?:::\w+)+", statement.sub("", text))
    for tree in statement.findall(text) + elsewhere:
        for path in flatten(re.sub(r"\s+as\s+\w+|\s", "", tree)):
            if path[0] == "crate":
                yield path[1:]
            else:
                steps_up = path.count("super")
                yield module[: len(module) - steps_up] + path[steps_up:]


def find_circle(root: Path) -> list[str]:
    files = modules_of(root)
    graph: dict[Path, set[Path]] = {}
    for module, file in files.items():
        for path in imports_of(module, file):
            owner = next(path[:n] for n in range(len(path), -1, -1) if path[:n] in files)
            # An exported macro is named from the root, wherever it is defined.
            if owner != module and path != ("with_dtype",):
                graph.setdefault(file, set()).add(files[owner])
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return [str(file) for file in reversed(error.args[1])]
    return []


if __name__ == "__main__":
    for root in sys.argv[1:]:
        if circle := find_circle(Path(root)):
            sys.exit("error: these files import each other in a circle:\n  " + "\n  ".join(circle))
