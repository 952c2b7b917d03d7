"""The guide's kernels, against CUB, torch.compile, and the same algorithms in CUDA C++."""

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from native import Native, Size
from resident import clock, timed_from_python

LENGTH = 1 << 28
MATRIX = 8192
COLUMNS = 16384
# Launches take these in turn, so none finds its arrays in the L2.
SETS = 3
F32 = torch.float32
# As the kernels round them.
NEW_SHARE = [float(1 - torch.tensor(decay, dtype=F32)) for decay in (0.9, 0.999)]

Timer = Callable[[int], float]
"""Seconds for that many launches, after one more."""


class Job(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("arrays", Size * 4 * SETS),
        ("len", Size),
        ("size", Size),
        ("repeats", Size),
    )


def to_bf16(x: Any, out: Any) -> None:
    out.copy_(x)


def where(mask: Any, a: Any, b: Any, out: Any) -> None:
    out.copy_(torch.where(mask, a, b))


def adam(weight: Any, mean: Any, square: Any, gradient: Any) -> None:
    mean.copy_(0.9 * mean + NEW_SHARE[0] * gradient)
    square.copy_(0.999 * square + NEW_SHARE[1] * gradient * gradient)
    weight.sub_(1e-3 * mean / (square.sqrt() + 1e-8))


def stencil(rod: Any, out: Any) -> None:
    left, right = torch.roll(rod, 1), torch.roll(rod, -1)
    i = torch.arange(len(rod), device=rod.device)
    is_end = (i == 0) | (i == len(rod) - 1)
    out.copy_(torch.where(is_end, rod, rod + 0.25 * (left - 2.0 * rod + right)))


def pairwise(values: Any) -> Any:
    """The sums along the last axis, in the order that vecadd states."""
    while (count := values.shape[-1]) > 1:
        pairs = values[..., : count - 1 : 2] + values[..., 1::2]
        values = torch.cat([pairs, values[..., count - count % 2 :]], -1)
    return values[..., 0]


def pairwise_sum(values: Any, out: Any) -> None:
    out.copy_(pairwise(values))


def maximum(values: Any, out: Any) -> None:
    out.copy_(values.max())


def argmax(values: Any, out: Any) -> None:
    out[0] = values.argmax()
    out.view(F32)[2] = values.max()


def histogram(words: Any, counts: Any) -> None:
    counts += torch.bincount(words.view(torch.uint8), minlength=256)


def matmul(a: Any, b: Any, out: Any) -> None:
    out.copy_((a.view(MATRIX, -1).double() @ b.view(MATRIX, -1).double()).flatten())


def softmax(scores: Any, out: Any) -> None:
    out.copy_(scores.view(-1, COLUMNS).double().softmax(1).flatten())


@dataclass
class Work:
    name: str
    reference: Callable[..., None]
    """Does it in eager PyTorch."""
    arrays: Callable[[], list[Any]]
    peers: Sequence[str]
    units: float
    """Bytes that one launch moves, or for the product its operations."""
    tolerance: float = 0
    """Of the largest result, for a contender that rounds in its own way."""
    is_ours_exact: bool = True
    size: int = 0


def normal(count: int, length: int = LENGTH) -> list[Any]:
    return [torch.randn(length, device="cuda") for _ in range(count)]


def zeros(length: int, dtype: Any = F32) -> list[Any]:
    return [torch.zeros(length, dtype=dtype, device="cuda")]


def all_work() -> list[Work]:
    def squares() -> list[Any]:
        return [*normal(2), normal(1)[0] ** 2, *normal(1)]

    def off_alignment(*offsets: int) -> Callable[[], list[Any]]:
        """Each array starts that many elements past an aligned address, as slices of one buffer do."""
        return lambda: [torch.cat([it[:by], it])[by:] for it, by in zip(squares(), offsets)]

    def words() -> list[Any]:
        values = torch.randint(256, (4 * LENGTH,), dtype=torch.uint8, device="cuda")
        return [values.view(torch.int32), *zeros(256, torch.int32)]

    both, cub, cpp, n = ["CUB", "torch.compile"], ["CUB"], ["CUDA C++"], LENGTH
    blocks = 8 * torch.cuda.get_device_properties(0).multi_processor_count
    return [
        Work("to_bf16", to_bf16, lambda: normal(1) + zeros(n, torch.bfloat16), both, 6 * n),
        Work("where", where, lambda: [normal(1)[0] > 0, *normal(3)], both, 13 * n),
        Work("adam", adam, squares, both, 28 * n, 1e-5),
        Work("adam 1111", adam, off_alignment(1, 1, 1, 1), cub, 28 * n, 1e-5),
        Work("adam 1231", adam, off_alignment(1, 2, 3, 1), cub, 28 * n, 1e-5),
        Work("stencil", stencil, lambda: normal(2), ["torch.compile"], 8 * n, 1e-6),
        Work("sum", pairwise_sum, lambda: normal(1) + zeros(1), cub, 4 * n, 1e-3),
        Work("maximum", maximum, lambda: normal(1) + zeros(1), cub, 4 * n),
        Work("argmax", argmax, lambda: normal(1) + zeros(2, torch.int64), cub, 4 * n),
        Work("histogram", histogram, words, cpp, 4 * n, size=blocks),
        Work(
            "matmul", matmul, lambda: normal(3, MATRIX**2), cpp, 2 * MATRIX**3, 1e-5, False, MATRIX
        ),
        Work("softmax", softmax, lambda: normal(2), cpp, 8 * n, 1e-5, False, COLUMNS),
    ]


def native_timer(
    call: Any, name: str, sets: list[list[Any]], size: int = 0, length: int = 0
) -> Timer:
    """The length is the first array's, unless it is given."""
    each_set = (sets[n % len(sets)] for n in range(SETS))
    addresses = (Size * 4 * SETS)(*((Size * 4)(*(a.data_ptr() for a in it)) for it in each_set))
    job = (name.encode(), addresses, length or len(sets[0][0]), size)
    call.restype = ctypes.c_double
    return lambda repeats: float(call(ctypes.byref(Job(*job, repeats))))


def timers_of(native: Native, work: Work, sets: list[list[Any]]) -> dict[str, Timer]:
    job = (work.name.split()[0], sets, work.size)
    timers = {"vecadd": native_timer(native.ours.vecadd_guide, *job)}
    for peer in work.peers:
        timers[peer] = (
            timed_from_python(sets, lambda _: 0, torch.compile(work.reference, dynamic=False))
            if peer == "torch.compile"
            else native_timer(native.peers.peer_guide, *job)
        )
    return timers


def verify(work: Work, arrays: list[Any], timers: dict[str, Timer]) -> None:
    """With no repeats, a timer makes one launch, on the first set."""
    before, expected = ([array.clone() for array in arrays] for _ in range(2))
    work.reference(*expected)
    for name, time in timers.items():
        for array, start in zip(arrays, before):
            array.copy_(start)
        torch.cuda.synchronize()
        time(0)
        tolerance = 0 if name == "vecadd" and work.is_ours_exact else work.tolerance
        for got, right in zip(arrays, expected):
            if not torch.equal(got, right) and not (
                tolerance and (got - right).abs().max() <= tolerance * right.abs().max()
            ):
                raise SystemExit(f"error: {name} gave a wrong result for {work.name}")


def against_peers(native: Native) -> None:
    print("\nThe guide's kernels, back to back: speed over the fastest peer, and GB/s or GFLOP/s")
    torch.manual_seed(0)
    for work in all_work():
        sets = [work.arrays() for _ in range(SETS)]
        timers = timers_of(native, work, sets)
        verify(work, sets[0], timers)
        seconds = native.sample(timers)
        figures = [f"{name} {work.units / each / 1e9:5.0f}" for name, each in seconds.items()]
        ours = seconds.pop("vecadd")
        print(f"{work.name:10}{min(seconds.values()) / ours:6.3f}x", *figures, clock(), sep="  ")
