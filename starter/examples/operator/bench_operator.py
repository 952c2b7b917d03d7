"""Times the operator against eager PyTorch and torch.compile, on 2^28 float32."""

import statistics
from collections.abc import Callable

import torch
from rust_operator import saxpy

LENGTH, ROUNDS, CALLS = 1 << 28, 9, 50
Saxpy = Callable[[float, torch.Tensor, torch.Tensor], torch.Tensor]


def eager(a: float, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    return a * x + y


def seconds_a_call(function: Saxpy, x: torch.Tensor, y: torch.Tensor) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    function(0.3, x, y)
    start.record()
    for _ in range(CALLS):
        function(0.3, x, y)
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1e3 / CALLS


def main() -> None:
    x, y = (torch.randn(LENGTH, device="cuda") for _ in range(2))
    if not torch.equal(saxpy(0.3, x, y), eager(0.3, x, y)):
        raise SystemExit("error: the operator's result differs from PyTorch's")
    functions: dict[str, Saxpy] = {
        "the operator": saxpy,
        "eager PyTorch": eager,
        "torch.compile": torch.compile(eager, fullgraph=True),
    }
    # In turns, so that a drift in the GPU's speed falls on all alike.
    rounds = [[seconds_a_call(each, x, y) for each in functions.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, {LENGTH} float32")
    for name, seconds in zip(functions, medians, strict=True):
        print(f"{name:14}{seconds * 1e6:8.1f} us{seconds / medians[0]:8.3f}x the operator's time")


if __name__ == "__main__":
    main()
