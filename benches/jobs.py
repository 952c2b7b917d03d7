"""Whole jobs in the safe forms, against PyTorch at its best, NVIDIA's libraries and general kernels."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

import torch
from guide import SETS, Timer, native_timer, normal, pairwise, zeros
from native import ROUNDS, Native
from resident import clock, timed_from_python

BODIES = 16384
SOFTENING = 1e-4
SEED = (2026, 12)
F64 = torch.float64
# Of a loop that is timed. Its first few dozen launches are watched, and a graph is then built.
TURNS = 20_000

Work = Callable[..., object]


def in_graph(work: Work, sets: Sequence[Sequence[Any]]) -> list[list[Any]]:
    """For each set, a graph of the work on it."""
    graphs = [torch.cuda.CUDAGraph() for _ in sets]
    for graph, arrays in zip(graphs, sets):
        with torch.cuda.graph(graph):
            work(*arrays)
    return [[graph] for graph in graphs]


def pytorch(work: Work, sets: Sequence[Sequence[Any]], then: Work = lambda: 0) -> dict[str, Timer]:
    """The work in each of PyTorch's ways. `then` follows each turn of it, outside any graph."""
    torch.compiler.reset()
    compiled, timers = torch.compile(work, dynamic=False), {}

    def timer(arguments: Sequence[Sequence[Any]], call: Work) -> Timer:
        return timed_from_python(arguments, lambda _: 0, lambda *given: (call(*given), then()))

    for name, way in [("eager", work), ("compiled", compiled)]:
        way(*sets[0])
        timers[name] = timer(sets, way)
        timers[f"{name} graph"] = timer(in_graph(way, sets), torch.cuda.CUDAGraph.replay)
    return timers


def race(
    native: Native, label: str, timers: dict[str, Timer], check: Callable[[str, Timer], bool]
) -> None:
    """`check` runs one contender, and says whether it was right. The first contender is ours."""
    for name, time in timers.items():
        torch.cuda.synchronize()
        if not check(name, time):
            raise SystemExit(f"error: {name} gave a wrong result for {label}")
    report(label, native.sample(timers))


def report(label: str, seconds: dict[str, float]) -> None:
    ours, *others = seconds.values()
    figures = (f"{name} {each * 1e6:.2f}" for name, each in seconds.items())
    print(f"{label:34}{min(others) / ours:6.3f}x", *figures, sep="  ")


def gives(
    out: Any, right: Any, tolerance: float, exact: str = "vecadd"
) -> Callable[[str, Timer], bool]:
    """One turn must give `right`: within this share of its largest, or for `exact` bit for bit."""

    def check(name: str, time: Timer) -> bool:
        out.zero_()
        torch.cuda.synchronize()
        time(0)
        allowed = 0 if name == exact else tolerance * right.abs().max()
        return bool((out - right).abs().max() <= allowed)

    return check


def row_sums(native: Native) -> None:
    for rows, columns in [
        (4096, 4096),
        (16, 1 << 20),
        (1 << 20, 16),
        (1 << 14, 1001),
        (1 << 22, 3),
    ]:
        sums = zeros(rows)[0]
        sets = [[*normal(1, rows * columns), sums] for _ in range(SETS)]
        timers = {
            "vecadd": native_timer(native.ours.vecadd_job, "rows", sets, columns),
            **pytorch(lambda x, out: torch.sum(x.view(len(out), -1), 1, out=out), sets),
        }
        right = pairwise(sets[0][0].view(rows, columns))
        race(native, f"row sums, {rows} x {columns}", timers, gives(sums, right, 1e-5))


def pulls(bodies: Any, out: Any) -> None:
    x, y, z = towards = [bodies[None, :, axis] - bodies[:, None, axis] for axis in range(3)]
    nearness = (x * x + y * y + z * z + SOFTENING).rsqrt()
    strength = bodies[None, :, 3] * nearness * nearness * nearness
    out.copy_(torch.stack([(each * strength).sum(1) for each in towards], 1))


def gravity(native: Native) -> None:
    bodies, out = torch.rand(BODIES, 4, device="cuda"), zeros(3 * BODIES)[0].view(-1, 3)
    right = torch.empty_like(out, dtype=F64)
    pulls(bodies.double(), right)
    check = gives(out, right, 1e-4, exact="")

    def ours(name: str) -> Timer:
        return native_timer(native.ours.vecadd_job, name, [[bodies, out]])

    timers = {"vecadd": ours("pull_of_all"), "tiled kernel!": ours("pull_in_tiles")}
    race(native, "bodies, as a transform", timers, check)
    race(
        native,
        "bodies, as rows",
        {"vecadd": ours("pull"), **pytorch(pulls, [[bodies, out]])},
        check,
    )


def mean_and_variance(native: Native) -> None:
    def by_welford(x: Any, out: Any) -> None:
        out.copy_(torch.stack(torch.var_mean(x, correction=0)))

    def by_sums(x: Any, out: Any) -> None:
        out.copy_(torch.stack([x.sum(dtype=F64), x.double().square().sum()]))

    out = zeros(2, F64)[0]
    sets = [[normal(1, 10**8)[0] + 1, out] for _ in range(SETS)]
    x = sets[0][0].double()
    check_sums = gives(out, torch.stack([pairwise(x), pairwise(x * x)]), 1e-12)
    check_welford = gives(out, torch.stack([x.var(correction=0), x.mean()]), 1e-5)
    ours = native_timer(native.ours.vecadd_job, "moments", sets)
    timers = {"vecadd": ours, **pytorch(by_welford, sets)}
    race(
        native,
        "mean and variance, over Welford's",
        timers,
        lambda name, time: (check_sums if time is ours else check_welford)(name, time),
    )
    race(
        native,
        "the same, over the same sums",
        {"vecadd": ours, **pytorch(by_sums, sets)},
        check_sums,
    )


def iteration(x: Any, r: Any, p: Any, square: Any) -> None:
    edged = torch.nn.functional.pad(p, (1, 1, 1, 1))
    q = 4 * p - edged[1:-1, :-2] - edged[1:-1, 2:] - edged[:-2, 1:-1] - edged[2:, 1:-1]
    distance = square / (p * q).sum()
    r -= distance * q
    following = (r * r).sum()
    x += distance * p
    p.copy_(r + following / square * p)
    square.copy_(following)


def conjugate_gradients(native: Native, side: int) -> None:
    load = torch.randn(side, side, dtype=F64, device="cuda")
    x, r, p, q = (load.clone() for _ in range(4))
    square = (load * load).sum()

    def afresh(time: Timer) -> Timer:
        def restarted(repeats: int) -> float:
            for array, start in [
                (x, 0 * load),
                (r, load),
                (p, load),
                (square, (load * load).sum()),
            ]:
                array.copy_(start)
            torch.cuda.synchronize()
            return time(repeats)

        return restarted

    flat = [[array.view(-1) for array in (x, r, p, q)]]
    timers = {
        "vecadd": native_timer(native.ours.vecadd_job, "gradients", flat, side),
        **pytorch(iteration, [[x, r, p, square]], then=square.item),
    }
    timers = {name: afresh(time) for name, time in timers.items()}
    timers["eager"](20)
    right = x.clone()

    def check(_: str, time: Timer) -> bool:
        time(20)
        return bool((x - right).abs().max() <= 1e-10 * right.abs().max())

    race(native, f"conjugate gradients, {side}^2", timers, check)


def hits_by_pytorch(samples: int) -> Any:
    """Philox in 64-bit integers, whose products wrap as they should."""
    low, a = 0xFFFFFFFF, torch.arange(samples, device="cuda")
    b = c = d = torch.zeros_like(a)
    for turn in range(10):
        p, q = a * 0xD2511F53, c * 0xCD9E8D57
        keys = (SEED[0] + turn * 0x9E3779B9, SEED[1] + turn * 0xBB67AE85)
        a, b, c, d = (it & low for it in (q >> 32 ^ b ^ keys[0], q, p >> 32 ^ d ^ keys[1], p))
    a, b, c, d = ((it >> 8).float() / (1 << 24) for it in (a, b, c, d))
    return (a * a + b * b < 1).sum() + (c * c + d * d < 1).sum()


def monte_carlo(native: Native) -> None:
    samples, total = 1 << 28, zeros(1, torch.int64)[0]
    multiprocessors = torch.cuda.get_device_properties(0).multi_processor_count

    def timer(name: str, blocks: int = 0) -> Timer:
        return native_timer(native.ours.vecadd_job, name, [[total]], blocks, samples)

    timers = {"vecadd": timer("hits")}
    timers |= {f"kernel! x{n}": timer("count_hits", n * multiprocessors) for n in (6, 8, 48)}
    race(native, "Monte Carlo", timers, gives(total, hits_by_pytorch(samples), 0))


def small_steps(native: Native) -> None:
    def pair(name: str, peer: str, arrays: list[Any]) -> dict[str, Timer]:
        calls = {"vecadd": native.ours.vecadd_job, peer: native.peers.peer_guide}
        return {who: native_timer(call, name, [arrays]) for who, call in calls.items()}

    step, total = torch.randint(99, (1 << 10,), device="cuda").float(), zeros(1 << 10)[0]
    timers = pair("accumulate", "CUB", [step, total])
    rounds = [{name: time(TURNS) / TURNS for name, time in timers.items()} for _ in range(ROUNDS)]
    if not torch.equal(total, step * len(timers) * ROUNDS * (TURNS + 1)):
        raise SystemExit("error: a contender gave a wrong result for c += b")
    report(
        "c += b on 2^10, in a loop", {name: median(it[name] for it in rounds) for name in timers}
    )

    for power in (12, 16, 20):
        a, b, out = *(it.abs() for it in normal(2, 1 << power)), zeros(1)[0]
        timers = pair("dot", "cuBLAS", [a, b, out])
        race(native, f"an awaited dot of 2^{power}", timers, gives(out, pairwise(a * b), 1e-5))


def loading(native: Native) -> None:
    load = "f = ctypes.CDLL(sys.argv[1]).vecadd_load; f.restype = ctypes.c_double; print(f())"
    command = [sys.executable, "-c", f"import ctypes, sys; {load}", native.ours._name]
    # Another file of PTX may have more kernels than the guide's.
    settings = {name: value for name, value in os.environ.items() if name != "VECADD_PEER_PTX"}
    seconds = subprocess.check_output(command, env=settings | {"CUDA_CACHE_DISABLE": "1"})
    print(f"loading the guide's 20 kernels, with no cache: {float(seconds):.2f} s")


def against_peers(native: Native) -> None:
    print("\nWhole jobs: speed over the fastest other contender, and microseconds for each")
    torch.manual_seed(0)
    for job in (row_sums, gravity, mean_and_variance, monte_carlo, small_steps, loading):
        job(native)
        torch.cuda.empty_cache()
    for side in (512, 4096):
        conjugate_gradients(native, side)
    print(clock())
