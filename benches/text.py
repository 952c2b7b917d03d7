"""Times `vecadd add` on two text files, beside pandas' read, add and numpy.save. It needs no GPU."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

Cell = Callable[[np.random.Generator], str]


@dataclass
class Case:
    name: str
    cell: Cell
    columns: int = 1
    separator: str = ","
    for_pandas: dict[str, Any] = field(default_factory=dict)


CASES = [
    Case("integers", lambda random: str(random.integers(0, 10**6))),
    Case("single digits", lambda random: str(random.integers(0, 10))),
    Case("floats", lambda random: repr(random.normal())),
    Case("floats, 8 columns", lambda random: f"{random.uniform(0, 100):.3f}", columns=8),
    Case("quoted floats", lambda random: f'"{random.uniform(0, 1e4):.4f}"', columns=4),
    Case(
        "quoted, with thousands",
        lambda random: f'"{random.uniform(0, 1e7):,.2f}"',
        for_pandas={"thousands": ","},
    ),
    Case(
        "decimal commas",
        lambda random: f"{random.uniform(0, 1e4):.4f}".replace(".", ","),
        columns=4,
        separator=";",
        for_pandas={"decimal": ","},
    ),
]


def write_pair(case: Case, paths: list[Path], megabytes: int) -> None:
    """Both files repeat the same random rows, in different orders."""
    random = np.random.default_rng(0)
    rows = [
        case.separator.join(case.cell(random) for _ in range(case.columns)) + "\n"
        for _ in range(100_000 // case.columns)
    ]
    for path, block in zip(paths, ["".join(rows), "".join(reversed(rows))], strict=True):
        with path.open("w") as file:
            file.writelines([block] * round(megabytes * 1e6 / len(block)))


def with_pandas(case: Case, paths: list[Path], out: Path) -> None:
    a, b = (
        pd.read_csv(path, header=None, sep=case.separator, **case.for_pandas).to_numpy()
        for path in paths
    )
    np.save(out, a + b)


def seconds_of(work: Callable[[], object], out: Path) -> float:
    out.unlink(missing_ok=True)
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(case: Case, vecadd: str, megabytes: int, runs: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        a, b, ours, theirs = (Path(name, file) for file in ["a.csv", "b.csv", "c.npy", "d.npy"])
        write_pair(case, [a, b], megabytes)
        command = [vecadd, "add", str(a), str(b), "-o", str(ours), "--device", "cpu"]
        turns = [
            (
                seconds_of(lambda: subprocess.run(command, check=True, capture_output=True), ours),
                seconds_of(lambda: with_pandas(case, [a, b], theirs), theirs),
            )
            for _ in range(runs)
        ]
        # pandas' default parser can be off in the last digits.
        sums, expected = (np.load(path, mmap_mode="r") for path in [ours, theirs])
        if not np.allclose(sums.reshape(expected.shape), expected, rtol=1e-12, atol=1e-12):
            sys.exit(f"error: the sums of {case.name} differ")
    our_time, their_time = (statistics.median(times) for times in zip(*turns, strict=True))
    ratio = their_time / our_time
    print(f"| {case.name} | {our_time:.2f} s | {their_time:.2f} s | {ratio:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vecadd", help="the binary, from cargo build --release")
    parser.add_argument("--megabytes", type=int, default=100, help="of each file")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", action="append", choices=[case.name for case in CASES])
    arguments = parser.parse_args()
    print(f"{os.cpu_count()} cores, pandas {pd.__version__}, files of {arguments.megabytes} MB")
    print("| text | vecadd | pandas | ratio |")
    for case in CASES:
        if not arguments.only or case.name in arguments.only:
            measure(case, arguments.vecadd, arguments.megabytes, arguments.runs)


if __name__ == "__main__":
    main()
