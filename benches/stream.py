"""The STREAM benchmark's other operations, on 2^28 elements that are already on the GPU."""

from typing import Any

import torch
from native import Contender, Native, Windows
from resident import clock, from_python, random_arrays

LENGTH = 1 << 28
ARRAYS_COUNTED = {"copy": 2, "scale": 2, "triad": 3, "dot": 2}
# Peers sum in orders of their own. They may be off by this share of the products' total size.
DOT_TOLERANCE = {torch.float32: 1e-7, torch.float64: 1e-14}


def verify_dots(native: Native, contenders: list[Contender]) -> None:
    """Ours must equal the CPU reference bit for bit, and the peers' must be near it."""
    windows = contenders[0].windows
    a, b, out = windows.views[0]
    expected = native.reference_dot(a.cpu(), b.cpu())
    allowed = DOT_TOLERANCE[a.dtype] * float(torch.dot(a.abs(), b.abs()))
    for contender in contenders:
        out[0], windows.next = float("nan"), 0
        torch.cuda.synchronize()
        contender.time(1)
        if not abs(float(out[0]) - expected) <= (0 if contender.name == "vecadd" else allowed):
            raise SystemExit(f"error: {contender.name} gave {float(out[0])}, not {expected}")
        contender.is_verified_by_race = False


def race(native: Native, arrays: list[Any], op: str) -> dict[str, float]:
    windows = Windows(arrays, LENGTH, op=op)
    contenders = [
        native.contender("vecadd", "vecadd_resident", windows),
        native.contender("CUB", "cub_resident", windows),
    ]
    if op == "dot":
        contenders += [
            native.contender("cuBLAS", "cublas_dot", windows),
            from_python(
                "PyTorch", windows, windows.views, lambda a, b, c: torch.dot(a, b, out=c[0])
            ),
        ]
        verify_dots(native, contenders)
    return native.race(contenders)


def against_peers(native: Native) -> None:
    print("\nSTREAM, 2^28 elements, back to back: GB/s, and speed over the fastest peer")
    for label, dtype in [("f32", torch.float32), ("f64", torch.float64)]:
        arrays = random_arrays(native.arena_length(LENGTH, dtype), dtype)
        for op, counted in ARRAYS_COUNTED.items():
            seconds = race(native, arrays, op)
            moved = counted * LENGTH * dtype.itemsize
            figures = [f"{name} {moved / each / 1e9:5.0f}" for name, each in seconds.items()]
            ours = seconds.pop("vecadd")
            print(
                f"{label} {op:6}{min(seconds.values()) / ours:6.3f}x", *figures, clock(), sep="  "
            )
        del arrays
        torch.cuda.empty_cache()
