"""The Rust kernel `saxpy` as a PyTorch operator.

Build it first: cargo build --release --example operator. OPERATOR_LIBRARY may name the result.
"""

import ctypes
import os
from pathlib import Path
from typing import Any

import torch

LIBRARY = "operator.dll" if os.name == "nt" else "liboperator.so"
BUILT = Path(__file__).resolve().parent / "../../target/release/examples" / LIBRARY

Addresses = ctypes.c_uint64 * 3
Message = ctypes.c_char * 1024

_saxpy_f32 = ctypes.CDLL(os.environ.get("OPERATOR_LIBRARY", str(BUILT))).saxpy_f32
_saxpy_f32.restype = ctypes.c_size_t
_saxpy_f32.argtypes = [
    ctypes.c_size_t,
    ctypes.c_void_p,
    ctypes.c_float,
    ctypes.POINTER(Addresses),
    ctypes.c_size_t,
    ctypes.POINTER(Message),
]


def _new_result(a: float, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """Rust sees only addresses, so whatever else it takes for granted is checked here."""
    if not x.is_cuda or x.device != y.device:
        raise ValueError(f"saxpy needs both tensors on one GPU, not {x.device} and {y.device}")
    if x.dtype != torch.float32 or y.dtype != torch.float32:
        raise TypeError(f"saxpy needs float32 tensors, not {x.dtype} and {y.dtype}")
    if x.shape != y.shape:
        raise ValueError(f"saxpy needs tensors of one shape, not {x.shape} and {y.shape}")
    return torch.empty(x.shape, dtype=x.dtype, device=x.device)


@torch.library.custom_op("rust_kernels::saxpy", mutates_args=())
def saxpy(a: float, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """`a * x + y`, queued on the current stream. Only a strided input is copied."""
    out = _new_result(a, x, y)
    x, y = x.contiguous(), y.contiguous()
    stream = torch.cuda.current_stream(x.device).cuda_stream
    addresses, message = Addresses(x.data_ptr(), y.data_ptr(), out.data_ptr()), Message()
    if length := _saxpy_f32(x.device.index, stream, a, addresses, out.numel(), message):
        raise RuntimeError(message.raw[:length].decode(errors="replace"))
    return out


def _keep_factor(ctx: Any, inputs: tuple[Any, ...], output: torch.Tensor) -> None:
    ctx.a = inputs[0]


def _backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
    return None, ctx.a * gradient if ctx.needs_input_grad[1] else None, gradient


# torch.compile traces with tensors that have no data, and asks only for the result's shape.
saxpy.register_fake(_new_result)
saxpy.register_autograd(_backward, setup_context=_keep_factor)
