"""Adds of f64 arrays in host memory, into an output that has been written before."""

import time
from collections.abc import Callable
from typing import Any

import cupy
import numpy
import torch
from native import Contender, Native, Windows

LENGTH = 10**8
# Lets the last contender's idle threads stop spinning.
SETTLE_SECONDS = 0.02


def random_arrays(length: int) -> list[Any]:
    """NumPy allocates them, so every contender has its huge pages."""
    arrays = [torch.from_numpy(numpy.empty(length)) for _ in range(3)]
    for array in arrays:
        for part in array.split(LENGTH):
            part.copy_(torch.randn(len(part), dtype=torch.float64, device="cuda"))
    return arrays


def settled(contender: Contender) -> Contender:
    def after_a_pause(repeats: int) -> float:
        time.sleep(SETTLE_SECONDS)
        return contender.time(repeats)

    return Contender(
        contender.name, contender.windows, after_a_pause, contender.is_verified_by_race
    )


def from_python(name: str, windows: Windows, add: Callable[[Any, Any, Any], object]) -> Contender:
    def timed(repeats: int) -> float:
        start = time.perf_counter()
        for _ in range(repeats):
            add(*windows.views[0])
        return time.perf_counter() - start

    return Contender(name, windows, timed)


def through_cupy(a: Any, b: Any, out: Any) -> None:
    (cupy.asarray(a.numpy()) + cupy.asarray(b.numpy())).get(out=out.numpy())


def against_peers(native: Native) -> None:
    arrays = random_arrays(LENGTH)
    pageable = Windows(arrays, LENGTH)
    pinned = Windows([native.pinned_copy(array) for array in arrays], LENGTH)
    floor = native.contender("link floor", "link_floor", pinned)
    floor.is_verified_by_race = False
    contenders = [
        floor,
        native.contender("vecadd, pinned", "vecadd_host_to_host", pinned),
        native.contender("vecadd, pageable", "vecadd_host_to_host", pageable),
        native.contender("copy, add, copy", "copy_add_copy", pageable),
        from_python("CuPy", pageable, through_cupy),
        from_python("PyTorch", pageable, lambda a, b, c: c.copy_(a.cuda() + b.cuda())),
        native.contender("vecadd, CPU", "vecadd_cpu", pageable),
        from_python("PyTorch, CPU", pageable, lambda a, b, c: torch.add(a, b, out=c)),
        from_python("NumPy", pageable, lambda a, b, c: numpy.add(a.numpy(), b.numpy(), c.numpy())),
    ]
    seconds = native.race([settled(contender) for contender in contenders])
    print(f"\nHost arrays, 10^8 f64, {torch.get_num_threads()} CPU threads")
    for name, each in seconds.items():
        print(f"{name:17} {each * 1e3:7.1f} ms {each / seconds['link floor']:7.3f}x the floor")
    on_gpu = min(seconds["CuPy"], seconds["PyTorch"]) / seconds["vecadd, pageable"]
    on_cpu = seconds["PyTorch, CPU"] / seconds["vecadd, CPU"]
    print(f"pageable: {on_gpu:.2f}x the better of CuPy and PyTorch; CPU: {on_cpu:.2f}x PyTorch")


def at_every_size(native: Native) -> None:
    print(
        "\nf64 from host to host: microseconds for copy, add, copy in CUDA C++, then for vecadd from"
    )
    print("pageable memory and from pinned memory, each with its speed over the column before")
    arrays = random_arrays(1 << 27)
    pinned = [native.pinned_copy(array) for array in arrays]
    for power in range(10, 28):
        windows = Windows(arrays, 1 << power)
        theirs, ours, ours_pinned = native.race(
            [
                native.contender("copy, add, copy", "copy_add_copy", windows),
                native.contender("pageable", "vecadd_host_to_host", windows),
                native.contender("pinned", "vecadd_host_to_host", Windows(pinned, 1 << power)),
            ]
        ).values()
        print(
            f"2^{power} {theirs * 1e6:10.1f} {ours * 1e6:10.1f} {theirs / ours:6.2f}x",
            f"{ours_pinned * 1e6:10.1f} {ours / ours_pinned:6.2f}x",
        )


def transfers(native: Native) -> None:
    print(
        "\nPageable f32, up and then down: our GB/s, over the driver's own copy, and of the link's"
    )
    arrays = [array.view(torch.float32) for array in random_arrays(1 << 26)]
    pinned = [native.pinned_copy(array) for array in arrays]
    for power in range(10, 27, 2):
        windows, on_link = (Windows(each, 1 << power, op="copy") for each in (arrays, pinned))
        figures = []
        for is_download in (False, True):
            ours, driver, link = native.race(
                [
                    native.contender("vecadd", "vecadd_transfer", windows, is_download),
                    native.contender("driver", "driver_transfer", windows, is_download),
                    native.contender("link", "driver_transfer", on_link, is_download),
                ]
            ).values()
            figures.append(
                f"{(4 << power) / ours / 1e9:9.2f} {driver / ours:6.3f}x {link / ours:5.0%}"
            )
        print(f"2^{power}", *figures)


def at_ten_times_the_size(native: Native) -> None:
    """Needs about 50 GB of host memory, verification included."""
    arrays = random_arrays(10 * LENGTH)
    usual, tenfold = native.race(
        [
            native.contender(str(length), "vecadd_host_to_host", Windows(arrays, length))
            for length in (LENGTH, 10 * LENGTH)
        ]
    ).values()
    print(f"\nPageable 10^9 f64: {tenfold * 1e3:.0f} ms, {tenfold / usual:.2f}x the time of 10^8")
