"""The two native libraries, and the sampling that `vecadd bench` uses."""

import ctypes
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch

# Places in the Rust `Dtype::ALL`.
DTYPES = {torch.float16: 0, torch.float32: 2, torch.float64: 3, torch.uint8: 8}
# As the Rust `Op::ALL`, each with what it computes. The factor is that of `vecadd bench`.
FACTOR = 0.4
OPS: dict[str, Callable[[Any, Any], Any]] = {
    "copy": lambda a, _: a,
    "scale": lambda a, _: FACTOR * a,
    "add": lambda a, b: a + b,
    "triad": lambda a, b: a + FACTOR * b,
    "dot": torch.dot,
}
ROUNDS = 3
# Even the largest arrays rotate: a cache hint could keep part of one in the L2 for the next add.
FEWEST_WINDOWS = 8
MOST_WINDOWS = 1024

Size = ctypes.c_size_t
TIME_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_double, Size, Size)


class Batch(ctypes.Structure):
    _fields_ = (
        ("dtype", Size),
        ("addresses", Size * 3),
        ("len", Size),
        ("stride", Size),
        ("windows", Size),
        ("first_window", Size),
        ("repeats", Size),
        ("op", Size),
        ("stream", ctypes.c_void_p),
        ("neighbour", ctypes.c_void_p),
        ("chain", Size),
        ("switch", ctypes.c_bool),
    )


class Windows:
    """Views of `length` elements that rotate through three long tensors."""

    def __init__(
        self,
        arrays: Sequence[Any],
        length: int,
        offsets: Sequence[int] = (0, 0, 0),
        op: str = "add",
    ) -> None:
        self.op = op
        # A stream for the native contenders to share, and a C function that follows each launch.
        self.stream: int | None = None
        self.neighbour: int | None = None
        # As the Rust `Batch` says.
        self.chain = 0
        self.stride = -(-length // 256) * 256 + (256 if any(offsets) else 0)
        self.count = min(MOST_WINDOWS, max(1, len(arrays[0]) // self.stride))
        self.views = [
            [array[start + by : start + by + length] for array, by in zip(arrays, offsets)]
            for start in range(0, self.count * self.stride, self.stride)
        ]
        self.next = 0

    @cached_property
    def expected(self) -> Any:
        """The bytes of the first window's result, by the CPU."""
        a, b, out = self.views[0]
        return OPS[self.op](a.cpu(), b.cpu()).to(out.device).view(torch.uint8)

    def take(self, adds: int) -> int:
        """The number of the first of the next `adds` windows."""
        first, self.next = self.next, (self.next + adds) % self.count
        return first

    def batch(self, repeats: int, switch: bool = False) -> Batch:
        a = self.views[0][0]
        addresses = (Size * 3)(*(view.data_ptr() for view in self.views[0]))
        stride, first = self.stride * a.element_size(), self.take(repeats + 1)
        work = (repeats, list(OPS).index(self.op), self.stream, self.neighbour, self.chain, switch)
        return Batch(DTYPES[a.dtype], addresses, len(a), stride, self.count, first, *work)


@dataclass
class Contender:
    name: str
    windows: Windows
    time: Callable[[int], float]
    """Seconds for that many adds."""
    is_verified_by_race: bool = True

    def verify(self) -> None:
        """Runs the timed code into a spoiled output, and compares with the CPU's result."""
        out, expected = self.windows.views[0][2].view(torch.uint8), self.windows.expected
        torch.bitwise_not(expected, out=out)
        torch.cuda.synchronize()
        self.windows.next = 0
        self.time(1)
        if not torch.equal(out, expected):
            raise SystemExit(f"error: {self.name} gave a wrong result")


class Native:
    def __init__(self, ours: str, peers: str) -> None:
        self.ours, self.peers = ctypes.CDLL(ours), ctypes.CDLL(peers)
        self.ours.vecadd_pinned.restype = ctypes.c_void_p
        self.ours.vecadd_footprint.restype = Size
        self.ours.vecadd_sample.restype = ctypes.c_bool

    def contender(
        self, name: str, function: str, windows: Windows, switch: bool = False
    ) -> Contender:
        call = getattr(self.ours if function.startswith("vecadd") else self.peers, function)
        call.restype = ctypes.c_double
        return Contender(
            name, windows, lambda n: float(call(ctypes.byref(windows.batch(n, switch))))
        )

    def stream_on(self, multiprocessors: int) -> int:
        """A stream in a green context of that many multiprocessors, or with 0 an ordinary one."""
        self.peers.stream_on.restype = ctypes.c_void_p
        if not (stream := self.peers.stream_on(multiprocessors)):
            raise SystemExit(f"error: could not make a stream on {multiprocessors} multiprocessors")
        return int(stream)

    def neighbour(self) -> int | None:
        return ctypes.cast(self.peers.read_32_megabytes_four_times, ctypes.c_void_p).value

    def reference_dot(self, a: Any, b: Any) -> float:
        """Of two tensors in host memory, in the order that vecadd states."""
        self.ours.vecadd_reference_dot.restype = ctypes.c_double
        return float(
            self.ours.vecadd_reference_dot(ctypes.byref(Windows([a, b, a], len(a)).batch(0)))
        )

    def arena_length(self, length: int, dtype: Any) -> int:
        card = torch.cuda.get_device_properties(0)
        footprint = int(self.ours.vecadd_footprint(Size(card.L2_cache_size)))
        window, bytes_each = length + 512, 3 * int(dtype.itemsize)
        that_fit = int(card.total_memory) // 2 // (window * bytes_each)
        return max(window * max(1, min(FEWEST_WINDOWS, that_fit)), footprint // bytes_each)

    def pinned_copy(self, values: Any) -> Any:
        address = self.ours.vecadd_pinned(Size(values.nbytes))
        if address is None:
            raise SystemExit("error: could not pin memory")
        memory = (ctypes.c_uint8 * values.nbytes).from_address(address)
        return torch.frombuffer(memory, dtype=values.dtype).copy_(values)

    def race(self, contenders: Sequence[Contender]) -> dict[str, float]:
        """Verifies each contender, then gives its median seconds for one add."""
        for contender in contenders:
            if contender.is_verified_by_race:
                contender.verify()
        return self.sample({contender.name: contender.time for contender in contenders})

    def sample(self, timers: dict[str, Callable[[int], float]]) -> dict[str, float]:
        """The median seconds of each for one launch."""
        callback = TIME_CALLBACK(lambda which, repeats: list(timers.values())[which](repeats))
        rounds = [(ctypes.c_double * 2 * len(timers))() for _ in range(ROUNDS)]
        for results in rounds:
            if not self.ours.vecadd_sample(Size(len(timers)), callback, results):
                raise SystemExit("error: a contender failed")
        return {
            name: statistics.median(results[which][0] for results in rounds)
            for which, name in enumerate(timers)
        }
