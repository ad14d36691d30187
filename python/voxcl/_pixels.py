"""Pixel types, and host memory."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arguments import Array
from ._grid import Grid

FLOAT32 = np.dtype(np.float32)
_CODES = {np.dtype(name): code for code, name in enumerate(_core.pixel_types())}


def format_of(grid: Grid, dtype: np.dtype[Any], components: int = 1) -> _core.Format:
    if dtype not in _CODES:
        raise TypeError(f"pixels are integers, float32 or float64, not {dtype}")
    return _core.Format(grid._native, _CODES[dtype], components)


def shape_of(grid: Grid, components: int) -> tuple[int, ...]:
    return grid.shape if components == 1 else (*grid.shape, components)


def usable(array: Array) -> Array:
    """The array itself, unless kernels cannot read its kind of value."""
    dtype = array.dtype
    if dtype in _CODES and array.flags.aligned:
        return array
    if dtype.kind == "b":
        return array.view(np.uint8)
    if dtype.kind not in "iuf":
        raise TypeError(f"pixels are integers or floating-point numbers, not {dtype}")
    return array.astype(FLOAT32 if dtype.char == "e" else dtype.newbyteorder("="))


def as_array(memory: _core.Owned | _core.Pinned, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    return np.ndarray(shape, dtype, memory.bytes())
