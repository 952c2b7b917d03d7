"""vecadd in a process that runs PyTorch. VECADD_PEER_LIBRARY names libvecadd_peer.so."""

import os
import sys
import threading
from pathlib import Path

import pytest
import torch

sys.path.insert(0, str(Path(__file__).parent.parent / "benches"))
from native import Native, Windows

LENGTH = 1 << 24


@pytest.fixture(scope="module")
def add_on_host():
    """An add of host arrays through the GPU, which raises if its result is wrong."""
    library = os.environ["VECADD_PEER_LIBRARY"]
    windows = Windows([torch.randn(LENGTH) for _ in range(3)], LENGTH)
    contender = Native(library, library).contender("vecadd", "vecadd_host_to_host", windows)

    def add():
        a, b, out = windows.views[0]
        out.zero_()
        assert contender.time(1) > 0
        assert torch.equal(out, a + b)

    add()
    return add


def test_a_capture_on_another_thread_and_our_add_both_succeed(add_on_host):
    counter, graph, finished = torch.zeros(4, device="cuda"), torch.cuda.CUDAGraph(), []
    counter += 1
    with torch.cuda.graph(graph):
        counter += 1
        ours = threading.Thread(target=lambda: finished.append(add_on_host()))
        ours.start()
        ours.join()
        counter += 1
    graph.replay()
    assert finished and counter.tolist() == [3] * 4


def test_our_add_does_not_wait_for_the_default_stream(add_on_host):
    torch.cuda._sleep(8_000_000_000)
    add_on_host()
    assert not torch.cuda.default_stream().query()
    torch.cuda.synchronize()
