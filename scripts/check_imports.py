"""Fails if Rust source files import each other in a circle, or a layer imports from a higher one.

Give it each crate's root file. One that speaks of "The layers" declares them from the bottom up.
"""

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


def breaches(root: Path) -> Iterator[str]:
    files = modules_of(root)
    layers = re.findall(r"\bmod (\w+);", root.read_text().partition("The layers")[2])

    def height(module: Module) -> int:
        return layers.index(module[0]) if module else len(layers)

    graph: dict[Path, set[Path]] = {}
    for module, file in files.items():
        for path in imports_of(module, file):
            owner = next(path[:n] for n in range(len(path), -1, -1) if path[:n] in files)
            # An exported macro is named from the root, wherever it is defined.
            if owner != module and path != ("with_dtype",):
                graph.setdefault(file, set()).add(files[owner])
                if layers and module and height(owner) > height(module):
                    yield f"{file} imports {'::'.join(path)}, which is in a higher layer"
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield "these files import each other in a circle: " + ", ".join(map(str, error.args[1]))


if __name__ == "__main__":
    if found := [f"error: {breach}" for root in sys.argv[1:] for breach in breaches(Path(root))]:
        sys.exit("\n".join(found))
