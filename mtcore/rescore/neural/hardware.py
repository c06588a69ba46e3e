"""Where the networks run, and at what precision."""

import os
from functools import cache

import torch

_WIDE = 96


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@cache
def fastest_type(device: torch.device, width: int) -> torch.dtype:
    """In hardware, bfloat16 doubles the speed. Emulated, or on small matrices, it is far slower."""
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if is_native and width >= _WIDE else torch.float32


def expect_new_shapes() -> None:
    """Before training, in which no two batches have one shape.

    By default the code for the last thousand shapes is kept. That splinters the heap, until each step takes
    half as long again and the process three times the memory.
    """
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "1")


def rounded_up(rows: torch.Tensor) -> torch.Tensor:
    """With rows of zeros up to one of a few sizes, since bfloat16 code is compiled for each new shape."""
    step = max(16, 1 << len(rows).bit_length() >> 4)
    return torch.nn.functional.pad(rows, (0, 0, 0, -len(rows) % step))
