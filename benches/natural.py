"""Adds as programs write them: into new arrays, in chains, on new views, and in compressed memory."""

import time
from typing import Any

import torch
from conditions import f32_windows
from native import Contender, Native, Windows
from resident import clock, random_arrays

ACCUMULATE, EACH_FEEDS_THE_NEXT = 1, 2
VERIFIED_ADDS = 5


def in_pytorch(windows: Windows, waits: bool) -> Contender:
    def timed(repeats: int) -> float:
        a, b, out = windows.views[0]
        x = a + b
        torch.cuda.synchronize()
        wait, start = torch.cuda.current_stream().synchronize, time.perf_counter()
        for _ in range(repeats):
            x = x + b
            if waits:
                wait()
        wait()
        seconds = time.perf_counter() - start
        out.copy_(x)
        wait()
        return seconds

    return Contender("PyTorch", windows, timed)


def into_new_arrays(native: Native) -> None:
    print("\nx = x + b into new f32 arrays: microseconds, and speed over PyTorch's")
    for power in (10, 20, 24, 28):
        windows = Windows(random_arrays(1 << power, torch.float32), 1 << power)
        a, b, _ = (view.cpu() for view in windows.views[0])
        windows.expected = (a + b + b).cuda().view(torch.uint8)
        for waits, label in [(False, "back to back"), (True, "a wait after each")]:
            vecadd = native.contender("vecadd", "vecadd_into_new_arrays", windows, waits)
            ours, theirs = native.race([vecadd, in_pytorch(windows, waits)]).values()
            print(f"2^{power} {label:18}{ours * 1e6:9.2f}{theirs * 1e6:9.2f}{theirs / ours:7.3f}x")


def verify_chain(contender: Contender) -> None:
    windows = contender.windows
    total = windows.views[0][2].cpu()
    for _, b, _ in windows.views[:VERIFIED_ADDS]:
        total += b.cpu()
    windows.next = 0
    contender.time(VERIFIED_ADDS - 1)
    last = 0 if windows.chain == ACCUMULATE else VERIFIED_ADDS
    if not torch.equal(windows.views[last][2].cpu().view(torch.int32), total.view(torch.int32)):
        raise SystemExit(f"error: {contender.name} gave a wrong result")
    contender.is_verified_by_race = False


def in_chains(native: Native) -> None:
    print(
        "\nf32 on a borrowed stream, with new views at each call: microseconds, and speed over CUB's"
    )
    for label, chain, powers in [
        ("cold arrays", 0, [20]),
        ("c += b again and again", ACCUMULATE, [22, 23, 24, 26]),
        ("each sum is the next input", EACH_FEEDS_THE_NEXT, [22, 23, 24, 26]),
    ]:
        for power in powers:
            windows = f32_windows(native, 1 << power)
            windows.stream, windows.chain = native.stream_on(0), chain
            contenders = [
                native.contender("vecadd", "vecadd_on_new_views", windows),
                native.contender("CUB", "cub_resident", windows),
            ]
            for contender in contenders if chain else []:
                verify_chain(contender)
            ours, cub = native.race(contenders).values()
            print(f"2^{power} {label:27}{ours * 1e6:9.2f}{cub * 1e6:9.2f}{cub / ours:7.3f}x")
    print(clock())


def race_memories(native: Native, label: str, arrays: list[Any]) -> None:
    windows = Windows(arrays, len(arrays[0]))
    seconds = native.race(
        [native.contender(str(on), "vecadd_in_own_memory", windows, on) for on in (False, True)]
    )
    ordinary, compressed = (3 * arrays[0].nbytes / each / 1e9 for each in seconds.values())
    print(f"{label:24}{ordinary:9.0f}{compressed:9.0f}{compressed / ordinary:7.3f}x")


def in_compressed_memory(native: Native) -> None:
    print("\nGB/s in ordinary memory and in compressed memory")
    constants = [
        torch.full((10**8,), x, dtype=torch.float64, device="cuda") for x in (1.23, 3.45, 0)
    ]
    race_memories(native, "10^8 f64, 1.23 + 3.45", constants)
    race_memories(native, "10^8 f64, random", random_arrays(10**8, torch.float64))
    race_memories(native, "2^28 f32, random", random_arrays(1 << 28, torch.float32))
