"""Statistics, histograms and the median filter."""

from dataclasses import dataclass
from types import EllipsisType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import PerAxis, configured, counts_per_axis
from ._call import Call
from ._devices import DeviceLike
from ._errors import InvalidArgument
from ._operand import ImageLike, Native, Operand, beside

Region: TypeAlias = slice | tuple[slice | EllipsisType, ...]
_Box: TypeAlias = tuple[list[int], list[int]]


@dataclass(slots=True)
class Statistics:
    """NaNs are counted apart, and left out of all else. Integer sums and extremes are exact."""

    count: int
    sum: int | float
    mean: float
    std: float
    """Divided by the count, as NumPy's is."""
    min: int | float
    max: int | float
    min_index: tuple[int, ...] | None
    """As the array is indexed; of equal values, the first. None if no voxel counts."""
    max_index: tuple[int, ...] | None
    nan_count: int


@dataclass(slots=True, eq=False)
class Histogram:
    """Bin i runs from edges[i] to below edges[i + 1]. The last holds its upper edge too."""

    counts: NDArray[np.uint64]
    edges: NDArray[np.float64]
    below: int
    above: int
    nan_count: int


def _box(region: Region, shape: tuple[int, ...]) -> _Box:
    cuts: tuple[Any, ...] = region if isinstance(region, tuple) else (region,)
    if Ellipsis in cuts:
        at = cuts.index(Ellipsis)
        cuts = cuts[:at] + (slice(None),) * (len(shape) + 1 - len(cuts)) + cuts[at + 1 :]
    if len(cuts) > len(shape) or not all(
        isinstance(cut, slice) and cut.step in (None, 1) for cut in cuts
    ):
        raise InvalidArgument(f"region takes up to {len(shape)} slices with no step, not {region}")
    cuts += (slice(None),) * (len(shape) - len(cuts))
    spans = [range(length)[cut] for length, cut in zip(shape, cuts, strict=True)][::-1]
    spans += [range(1)] * (3 - len(shape))
    return [span.start for span in spans], [len(span) for span in spans]


def _selection(
    image: ImageLike, mask: ImageLike | None, region: Region | None, device: DeviceLike
) -> tuple[_core.Device, Native, _Box | None, Native | None]:
    operands = [Operand(image, "the image")]
    if mask is not None:
        operands.append(beside(mask, "the mask", operands[0]))
    chosen = Call(operands, device).device
    natives = [each.native(chosen) for each in operands]
    box = None if region is None else _box(region, operands[0].shape)
    return chosen._native, natives[0], box, None if mask is None else natives[1]


def statistics(
    image: ImageLike,
    *,
    mask: ImageLike | None = None,
    region: Region | None = None,
    device: DeviceLike = None,
) -> Statistics:
    """Measures the voxels in `region`, such as `np.s_[2:5, :, 8:]`, where `mask` is not 0."""
    chosen, pixels, box, where = _selection(image, mask, region, device)
    count, total, mean, std, low, high, low_at, high_at, nans = _core.statistics(
        chosen, pixels, box, where
    )
    first_low, first_high = (tuple(low_at), tuple(high_at)) if count else (None, None)
    return Statistics(count, total, mean, std, low, high, first_low, first_high, nans)


def histogram(
    image: ImageLike,
    bins: int = 256,
    range: tuple[float, float] | None = None,
    *,
    mask: ImageLike | None = None,
    region: Region | None = None,
    device: DeviceLike = None,
) -> Histogram:
    """Counts voxels in equal bins. `range` defaults to the lowest and highest finite values."""
    chosen, pixels, box, where = _selection(image, mask, region, device)
    options = configured(_core.HistogramOptions(), {"bins": bins, "range": range})
    return Histogram(*_core.histogram(chosen, pixels, options, box, where))


def median(
    image: ImageLike,
    radius: PerAxis = 1,
    *,
    out: ImageLike | None = None,
    on_device: bool | None = None,
    device: DeviceLike = None,
) -> ImageLike:
    """ITK's median filter. `radius` is in voxels: one number, or x, y, z."""
    operand = Operand(image, "the image")
    call = Call([operand], device, on_device=on_device, out=out)
    radii = counts_per_axis(radius, call.grid.dimension, "radius")
    output = call.output(call.grid, operand.pixels.dtype)
    _core.median(call.device._native, radii, call.natives()[0], output.native)
    return output.deliver()
