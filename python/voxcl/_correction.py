"""From a detector's counts to line integrals."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from . import _core
from ._arguments import configured
from ._call import Call
from ._devices import Device, DeviceLike
from ._errors import InvalidArgument
from ._grid import Grid, plain_grid
from ._operand import ImageLike, Native, Operand
from ._pixels import FLOAT32, as_array
from ._toolkits import is_pyopencl

if TYPE_CHECKING:
    from typing_extensions import Unpack

log = logging.getLogger("voxcl")


class CorrectionOptions(TypedDict, total=False):
    """How pixels become line integrals. Counts I become ln((air - dark) / (I - dark)).

    i0: What a pixel reads through air. For uint16 the default is an estimate, which is logged.
    flat: The same for each pixel: a view, or a stack, which is averaged.
    dark: What a pixel reads with no beam: a number, a view or a stack.
    water_polynomial: Maps a line integral q to the sum of c[k] * q**k.
    line_integrals: Says that the pixels are those already, whatever they look like.
    """

    i0: float
    flat: ImageLike
    dark: float | ImageLike
    water_polynomial: Sequence[float]
    line_integrals: bool


def _mean_view(image: ImageLike, name: str) -> _core.Source:
    is_row = isinstance(image, np.ndarray) and image.ndim == 1  # Of a fan beam's detector.
    pixels = Operand(image[np.newaxis] if is_row else image, name).pixels
    pixels = pixels.get() if is_pyopencl(pixels) else np.asarray(pixels)
    mean = pixels.reshape(-1, *pixels.shape[-2:]).mean(axis=0, dtype=np.float64)
    return Operand(mean.astype(FLOAT32), name).source()


def make_correction(given: dict[str, Any]) -> _core.Correction:
    maps = {"flat": given.pop("flat", None)}
    if not np.isscalar(given.get("dark", 0)):
        maps["dark"] = given.pop("dark")
    correction = configured(_core.Correction(), given)
    for name, image in maps.items():
        if image is not None:
            getattr(correction, f"set_{name}")(_mean_view(image, name))
    return correction


def is_wide(dtype: np.dtype[Any]) -> bool:
    """The kernels take float32, and integers of up to 16 bits."""
    return dtype.itemsize > 2 and dtype != FLOAT32


def readable(views: Operand, device: Device, grid: Grid | None = None) -> Native:
    """The views in a pixel type that the kernels take."""
    wide = is_wide(views.pixels.dtype)
    if wide and views.on_device:
        raise InvalidArgument(
            f"projections on a device cannot be {views.pixels.dtype}; convert them to float32"
        )
    return views.native(device, grid, as_float=wide)


def refuse_counts(correction: _core.Correction, views: Native) -> None:
    if (
        not correction.takes_counts()
        and not correction.line_integrals
        and _core.looks_like_counts(views)
    ):
        raise InvalidArgument(
            "the pixels look like counts, not line integrals. Give i0 (see estimate_i0) or flat, "
            "or line_integrals=True if they are line integrals after all"
        )


def settled(correction: _core.Correction, views: Native, dtype: np.dtype[Any]) -> _core.Correction:
    """The correction for these views, if the caller has not said what they hold."""
    if dtype != np.uint16 or correction.takes_counts() or correction.line_integrals:
        refuse_counts(correction, views)
        return correction
    estimated = _core.Correction(correction)
    estimated.i0 = _core.estimate_i0(views)
    log.info("I0 is estimated from air as %g", estimated.i0)
    return estimated


def estimate_i0(projections: ImageLike) -> float:
    """The level of the brightest large group of pixels, which is air if the views show any."""
    operand = Operand(projections, "the projections")
    return _core.estimate_i0(operand.native(Call([operand], None).device))


def line_integrals(
    projections: ImageLike, *, device: DeviceLike = None, **options: Unpack[CorrectionOptions]
) -> ImageLike:
    """The views as float32 line integrals, with bad pixels repaired. `fdk` does this by itself.

    See CorrectionOptions for the keywords.
    """
    operand = Operand(projections, "the projections")
    call = Call([operand], device)
    dtype = operand.pixels.dtype
    views = readable(operand, call.device, plain_grid(operand.shape))
    correction = settled(make_correction(dict(options)), views, dtype)
    converted = _core.to_line_integrals(call.device._native, views, correction)
    if call.stays:
        on_host = Operand(as_array(converted, operand.shape, FLOAT32), "the line integrals")
        return call.deliver(on_host.resident(call.device), call.grid, FLOAT32)
    return call.deliver(converted, call.grid, FLOAT32)
