"""The operator behaves as one of PyTorch's own. Run with: python -m pytest"""

import pytest
import torch

if not torch.cuda.is_available():
    pytest.skip("it needs a GPU", allow_module_level=True)

from rust_operator import saxpy

A = 0.3


def noise(*shape, **options):
    return torch.randn(shape, device="cuda", **options)


def test_any_layout_gives_the_bits_of_eager_pytorch():
    grid, line = noise(300, 300), noise(100_003)
    for x, y in [
        (grid, grid),
        (grid.T, grid),
        (grid[::2, 1::3], grid[150:, :100]),
        (line[1:], line[:-1]),
        (line[:1].expand(7), line[:7]),
        (line[0], line[1]),
        (line[:0], line[:0]),
        (noise(9, dtype=torch.complex64).conj().imag, line[:9]),
    ]:
        assert torch.equal(saxpy(A, x, y), A * x + y)


def test_a_wrong_device_type_or_shape_raises():
    x = noise(4, 6)
    for wrong, error in [
        (x.cpu(), ValueError),
        (x.double(), TypeError),
        (x.int(), TypeError),
        (x.reshape(6, 4), ValueError),
        (x[0], ValueError),
        (x.to_sparse(), RuntimeError),
    ]:
        for inputs in [(x, wrong), (wrong, x)]:
            with pytest.raises(error):
                saxpy(A, *inputs)


@pytest.mark.parametrize("requires_grad", [False, True])
def test_opcheck(requires_grad):
    x, y = (noise(33, 65, requires_grad=requires_grad) for _ in range(2))
    torch.library.opcheck(saxpy, (A, x, y))
    torch.library.opcheck(saxpy, (A, x.detach().T, y.detach().T))


@pytest.mark.parametrize("compiled", [False, True])
def test_forward_and_backward(compiled):
    def function(x, y):
        return saxpy(A, x * 2, y) * 4

    x, y, weights = noise(1000, requires_grad=True), noise(1000, requires_grad=True), noise(1000)
    ours = (torch.compile(function, fullgraph=True) if compiled else function)(x, y)
    theirs = (A * (x * 2) + y) * 4
    assert torch.equal(ours, theirs)
    gradients = [torch.autograd.grad(result, (x, y), weights) for result in (ours, theirs)]
    torch.testing.assert_close(*gradients)


def test_it_is_queued_on_the_callers_stream_with_no_wait_and_no_copy():
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        x, y = noise(1 << 20), noise(1 << 20)
        saxpy(A, x.fill_(1), y)
        torch.cuda._sleep(2_000_000_000)
        x.fill_(5)
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        result = saxpy(A, x, y)
        assert not stream.query()
        assert torch.cuda.max_memory_allocated() - before == result.nbytes
        assert torch.equal(result, A * torch.full_like(x, 5) + y)


def test_a_cuda_graph_replays_it_on_new_values():
    x, y, graph = noise(100_000), noise(100_000), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = saxpy(A, saxpy(A, x, y), y)
    for _ in range(2):
        x.normal_()
        graph.replay()
        assert torch.equal(result, A * (A * x + y) + y)
