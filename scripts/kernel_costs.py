"""Prints what the tuned add costs a thread on each GPU family, and fails if any kernel spills.

It needs no GPU. It takes ptxas and cuobjdump from the PyPI packages in .ci/requirements.txt.
"""

import re
import subprocess
import sys
import tempfile
from collections import deque
from importlib.metadata import distribution
from pathlib import Path

PTX = Path(__file__).parent.parent / "ptx"
# Each target, with the builds that the library gives it. A later one's entries replace an earlier one's.
BUILDS = {
    75: ["add", "add_sm60"],
    86: ["add", "add_sm80"],
    89: ["add", "add_sm80"],
    90: ["add_sm90"],
    100: ["add_sm90"],
    120: ["add_sm90"],
}
TYPES = ["f32", "f64", "f16", "bf16", "u8"]
TOOLS = Path(str(distribution("nvidia-cuda-nvcc").locate_file("nvidia/cu13/bin")))


def run(tool: str, *arguments: str | Path) -> str:
    done = subprocess.run(
        [TOOLS / tool, *arguments],
        capture_output=True,
        text=True,
        check=True,
        env={"PATH": str(TOOLS)},
    )
    return done.stdout + done.stderr


def instructions_a_pack(assembly: str) -> int:
    """The fewest instructions from the start to an exit, by way of a 16-byte store."""
    code = {
        int(at, 16): text for at, text in re.findall(r"/\*([0-9a-f]{4})\*/\s+(.*?) ?;", assembly)
    }
    paths, seen = deque([(0, False, 1)]), set()
    while paths:
        at, has_stored, count = paths.popleft()
        if (at, has_stored) in seen or at not in code:
            continue
        seen.add((at, has_stored))
        text = code[at]
        has_stored |= "STG.E.128" in text
        exits = "EXIT" in text.split()
        if exits and has_stored:
            return count
        branch = re.search(r"\bBRA\S* (!?U?P\d, )?0x([0-9a-f]+)", text)
        if branch:
            paths.append((int(branch[2], 16), has_stored, count + 1))
        if text.startswith("@") or not (branch or exits) or (branch and branch[1]):
            paths.append((at + 16, has_stored, count + 1))
    sys.exit("error: the kernel has no path through a 16-byte store")


def costs(target: int, build: str, cubin: Path) -> dict[str, str]:
    log = run("ptxas", "-v", f"--gpu-name=sm_{target}", PTX / f"{build}.ptx", "-o", cubin)
    memory = re.findall(r"properties for (\w+)\s+(\d+) bytes stack frame, (\d+) bytes spill", log)
    spilling = [name for name, stack, spills in memory if int(stack) or int(spills)]
    if spilling or not memory:
        sys.exit(
            f"error: on sm_{target}, these kernels of {build}.ptx use local memory: {spilling}"
        )
    registers = dict(re.findall(r"entry function '(\w+)'.*?Used (\d+) registers", log, re.DOTALL))
    return {
        dtype: f"{instructions_a_pack(run('cuobjdump', '-sass', '-fun', entry, cubin))} ({registers[entry]})"
        for dtype in TYPES
        if (entry := f"tuned_{dtype}_add") in registers
    }


def main() -> None:
    print("Instructions (and registers) of a thread that adds 16 bytes. No kernel spills.\n")
    print("| target |", " | ".join(TYPES), "|\n| --- |" + " ---: |" * len(TYPES))
    with tempfile.TemporaryDirectory() as folder:
        for target, builds in BUILDS.items():
            found: dict[str, str] = {}
            for build in builds:
                found |= costs(target, build, Path(folder) / "add.cubin")
            print(f"| sm_{target} |", " | ".join(found[dtype] for dtype in TYPES), "|")


if __name__ == "__main__":
    main()
