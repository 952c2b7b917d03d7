"""The add where the GPU is not its own: before a kernel that needs the L2, and on a part of the GPU."""

import torch
from native import Native, Windows
from resident import clock, random_arrays

GREEN_MULTIPROCESSORS = 32


def race(native: Native, label: str, windows: Windows) -> None:
    seconds = native.race(
        [
            native.contender("CUB", "cub_resident", windows),
            native.contender("vecadd", "vecadd_resident", windows),
            native.contender("holding", "vecadd_resident_holding", windows),
        ]
    )
    cub = seconds.pop("CUB")
    ours = (f"{name} {each * 1e6:7.1f} {cub / each:6.3f}x" for name, each in seconds.items())
    print(f"{label:42} CUB {cub * 1e6:7.1f}", *ours, clock(), sep="  ")


def f32_windows(native: Native, length: int) -> Windows:
    return Windows(random_arrays(native.arena_length(length, torch.float32), torch.float32), length)


def against_cub(native: Native) -> None:
    print("\nIn other conditions: microseconds, and speed over CUB's")
    windows = f32_windows(native, 1 << 24)
    windows.stream = native.stream_on(0)
    windows.neighbour = native.neighbour()
    race(native, "2^24 f32, then 4 reads of 32 MB", windows)

    windows = f32_windows(native, 1 << 28)
    windows.stream = native.stream_on(GREEN_MULTIPROCESSORS)
    race(native, f"2^28 f32 on {GREEN_MULTIPROCESSORS} multiprocessors", windows)
