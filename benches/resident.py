"""Adds of arrays that are already on the GPU, launched back to back."""

import subprocess
from collections.abc import Callable, Sequence
from typing import Any

import cupy
import torch
import triton
import triton.language as tl
from native import Contender, Native, Windows

WORK = [
    ("2^28 f32", 1 << 28, torch.float32),
    ("10^8 f64", 10**8, torch.float64),
    ("2^28 f16", 1 << 28, torch.float16),
    ("2^30 u8", 1 << 30, torch.uint8),
    ("2^24 f32", 1 << 24, torch.float32),
    ("2^20 f32", 1 << 20, torch.float32),
    ("2^10 f32", 1 << 10, torch.float32),
]
TRITON_BLOCK_BYTES = 4096


@triton.jit
def triton_kernel(
    a: tl.tensor, b: tl.tensor, out: tl.tensor, length: tl.tensor, block: tl.constexpr
) -> None:
    i = tl.program_id(0) * block + tl.arange(0, block)
    inside = i < length
    tl.store(out + i, tl.load(a + i, inside) + tl.load(b + i, inside), inside)


def triton_add(a: Any, b: Any, out: Any) -> None:
    block = TRITON_BLOCK_BYTES // a.element_size()
    triton_kernel[(-(-a.numel() // block),)](a, b, out, a.numel(), block)


def random_arrays(length: int, dtype: Any) -> list[Any]:
    if dtype.is_floating_point:
        return [torch.randn(length, dtype=dtype, device="cuda") for _ in range(3)]
    return [torch.randint(256, (length,), dtype=dtype, device="cuda") for _ in range(3)]


def from_python(
    name: str, windows: Windows, views: Sequence[Sequence[Any]], add: Callable[..., object]
) -> Contender:
    return Contender(name, windows, timed_from_python(views, windows.take, add))


def timed_from_python(
    views: Sequence[Sequence[Any]], take: Callable[[int], int], work: Callable[..., object]
) -> Callable[[int], float]:
    """Timed as the native ones are: one launch first, then the batch between two events."""
    stream = torch.cuda.Stream()
    same_stream = cupy.cuda.ExternalStream(stream.cuda_stream)
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))

    def time(repeats: int) -> float:
        first = take(repeats + 1)
        lead, *batch = (views[n % len(views)] for n in range(first, first + repeats + 1))
        with torch.cuda.stream(stream), same_stream:
            work(*lead)
            start.record()
            for arrays in batch:
                work(*arrays)
            stop.record()
        stop.synchronize()
        return float(start.elapsed_time(stop)) / 1e3

    return time


def clock() -> str:
    """The cores' clock just after a race, of its maximum: a throttled card ranks us differently."""
    uuid = torch.cuda.get_device_properties(0).uuid
    query = ["--query-gpu=clocks.sm,clocks.max.sm", "--format=csv,noheader,nounits"]
    try:
        answer = subprocess.check_output(["nvidia-smi", f"--id=GPU-{uuid}", *query], text=True)
    except (OSError, subprocess.CalledProcessError):
        return "clock unknown"
    return f"{answer.strip().replace(', ', ' of ')} MHz"


def race_all(native: Native, length: int, dtype: Any) -> dict[str, float]:
    windows = Windows(random_arrays(native.arena_length(length, dtype), dtype), length)
    views = windows.views
    in_cupy = [[cupy.from_dlpack(view) for view in window] for window in views]
    return native.race(
        [
            native.contender("vecadd", "vecadd_resident", windows),
            native.contender("holding", "vecadd_resident_holding", windows),
            native.contender("CUB", "cub_resident", windows),
            native.contender("CUDA C++", "tutorial_resident", windows),
            from_python("PyTorch", windows, views, lambda a, b, c: torch.add(a, b, out=c)),
            from_python("Triton", windows, views, triton_add),
            from_python("CuPy", windows, in_cupy, cupy.add),
        ]
    )


def against_peers(native: Native) -> None:
    print("\nResident arrays, back to back: GB/s, or for 2^10 microseconds a launch")
    print("holding is vecadd with hold_inputs. The last column is its speed over the best peer's.")
    for row, (label, length, dtype) in enumerate(WORK):
        seconds = race_all(native, length, dtype)
        if row == 0:
            print(
                " " * 9,
                *(f"{name:>9}" for name in [*seconds, "vs CUB", "vs C++", "vs best", "holding"]),
            )
        moved = 3 * length * dtype.itemsize
        figures = [
            f"{each * 1e6:9.2f}" if length <= 1024 else f"{moved / each / 1e9:9.0f}"
            for each in seconds.values()
        ]
        ours, holding = seconds.pop("vecadd"), seconds.pop("holding")
        best = min(seconds.values())
        ratios = [seconds["CUB"] / ours, seconds["CUDA C++"] / ours, best / ours, best / holding]
        print(f"{label:9}", *figures, *(f"{ratio:8.3f}x" for ratio in ratios), "", clock())


def off_alignment(native: Native) -> None:
    print("\n2^28 f32, with a, b and out this many elements off alignment")
    length = 1 << 28
    arrays = random_arrays(native.arena_length(length, torch.float32), torch.float32)
    seconds = native.race(
        [
            native.contender(str(offsets), "vecadd_resident", Windows(arrays, length, offsets))
            for offsets in [(0, 0, 0), (1, 1, 1), (1, 0, 0), (1, 2, 3)]
        ]
    )
    for name, each in seconds.items():
        print(f"{name} {12 * length / each / 1e9:9.0f} GB/s {seconds['(0, 0, 0)'] / each:7.3f}x")
    print(clock())
