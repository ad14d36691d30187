"""Phantoms, whose projections are known exactly."""

from collections.abc import Sequence
from typing import NamedTuple

from . import _core
from ._arguments import Array, PerAxis, Progress, as_callback, counts_per_axis, rows_of
from ._errors import InvalidArgument
from ._geometry import Geometry
from ._grid import Grid
from ._image import Image, placed
from ._pixels import FLOAT32, as_array


class Ellipsoid(NamedTuple):
    """Its density adds to that of the ellipsoids that it overlaps."""

    density: float
    center: Sequence[float]
    semi_axes: Sequence[float]
    degrees_about_y: float = 0


def _rows(phantom: Sequence[Ellipsoid]) -> Array:
    if not isinstance(phantom, Sequence) or not all(isinstance(p, Ellipsoid) for p in phantom):
        raise TypeError("a phantom is a list of voxcl.Ellipsoid; volumes cannot be projected")
    numbers = [
        (part.density, *part.center, *part.semi_axes, part.degrees_about_y) for part in phantom
    ]
    return rows_of(numbers, 8, "the phantom's numbers")


def shepp_logan(radius: float = 120) -> list[Ellipsoid]:
    """The 3D Shepp-Logan head, with densities from 0 to 1, within a sphere of `radius`."""
    rows = _core.shepp_logan(radius).tolist()
    return [Ellipsoid(row[0], tuple(row[1:4]), tuple(row[4:7]), row[7]) for row in rows]


def project(
    phantom: Sequence[Ellipsoid],
    geometry: Geometry,
    size: PerAxis,
    pixel_size: PerAxis | None = None,
    *,
    progress: Progress | None = None,
) -> Image:
    """Exact line integrals on a centred detector of `size` (columns, rows), as (view, row, column).

    The phantom's y is the rotation axis.
    """
    grid = geometry._detector(counts_per_axis(size, 2, "size", len(geometry)), pixel_size)
    stack = _core.project(_rows(phantom), geometry._native, grid._native, as_callback(progress))
    return placed(as_array(stack, grid.shape, FLOAT32), grid)


def draw(phantom: Sequence[Ellipsoid], grid: Grid) -> Image:
    """The density at the centre of every voxel."""
    if grid.dimension != 3:
        raise InvalidArgument("a phantom is drawn on a 3D grid")
    return placed(as_array(_core.draw(_rows(phantom), grid._native), grid.shape, FLOAT32), grid)
