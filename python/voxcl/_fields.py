"""Operations on displacement fields. A field u takes the point x to x + u(x)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import PerAxis, rows_of
from ._call import Call
from ._devices import DeviceLike
from ._grid import Grid
from ._operand import ImageLike, Operand
from ._pixels import FLOAT32
from ._transform import to_affine


def _field(field: ImageLike, name: str = "the field") -> Operand:
    return Operand(field, name, field=True)


def compose_fields(
    first: ImageLike,
    second: ImageLike,
    *,
    spacing: PerAxis | None = None,
    origin: PerAxis | None = None,
    on_device: bool | None = None,
    device: DeviceLike = None,
) -> ImageLike:
    """The field, on the grid of `first`, that moves a point by `first` and then by `second`."""
    fields = [_field(first, "the first field"), _field(second, "the second field")]
    call = Call(fields, device, spacing, origin, on_device)
    composed = _core.compose_fields(*(each.resident(call.device) for each in fields))
    return call.deliver(composed, fields[0].place, FLOAT32, fields[0].components)


def invert_field(
    field: ImageLike,
    *,
    like: Grid | ImageLike | None = None,
    transform: Any = None,
    spacing: PerAxis | None = None,
    origin: PerAxis | None = None,
    on_device: bool | None = None,
    device: DeviceLike = None,
) -> ImageLike:
    """The field that takes x + field(x) back to x, on `like` or else on the same grid.

    For a field from `register`, pass its `transform` too, so that this part is inverted exactly.
    """
    operand = _field(field)
    call = Call([operand], device, spacing, origin, on_device, like=like)
    grid = call.grid
    linear = None if transform is None else to_affine(transform, grid.dimension)
    inverse = _core.invert_field(operand.resident(call.device), grid._native, linear)
    return call.deliver(inverse, grid, FLOAT32, operand.components)


def resample_field(
    field: ImageLike,
    like: Grid | ImageLike,
    *,
    spacing: PerAxis | None = None,
    origin: PerAxis | None = None,
    on_device: bool | None = None,
    device: DeviceLike = None,
) -> ImageLike:
    """The same field on another grid."""
    operand = _field(field)
    call = Call([operand], device, spacing, origin, on_device, like=like)
    grid = call.grid
    moved = _core.resample_field(call.device._native, call.natives()[0], grid._native)
    return call.deliver(moved, grid, FLOAT32, operand.components)


def jacobian(
    field: ImageLike,
    *,
    spacing: PerAxis | None = None,
    origin: PerAxis | None = None,
    on_device: bool | None = None,
    device: DeviceLike = None,
) -> ImageLike:
    """The factor by which the field changes volume. It folds where this is not positive."""
    operand = _field(field)
    call = Call([operand], device, spacing, origin, on_device)
    return call.deliver(_core.jacobian(operand.resident(call.device)), operand.place, FLOAT32)


def displace_points(
    field: ImageLike,
    points: ArrayLike,
    *,
    spacing: PerAxis | None = None,
    origin: PerAxis | None = None,
) -> NDArray[np.float64]:
    """Moves physical points, one x, y, z in each row, by the field."""
    operand = _field(field)
    call = Call([operand], None, spacing, origin)
    given = rows_of(points, operand.components, "points")
    padded = np.pad(given, ((0, 0), (0, 3 - operand.components)))
    return _core.displace_points(operand.native(call.device), padded)[:, : operand.components]
