"""Rotation, affine resampling and warping."""

from typing import Any, Literal, TypeAlias

from numpy.typing import DTypeLike

from . import _core
from ._arguments import PerAxis, configured, per_axis
from ._call import Call
from ._devices import DeviceLike
from ._errors import InvalidArgument
from ._grid import Grid
from ._operand import ImageLike, Operand
from ._transform import to_affine

Interpolation: TypeAlias = Literal["nearest", "linear", "cubic"]

_IDENTITY = to_affine([[1, 0, 0], [0, 1, 0]], 2)


def _turn(angles: PerAxis | None, axis: PerAxis | None, dimension: int) -> dict[str, object]:
    single = not hasattr(angles, "__len__")
    if axis is not None:
        if not single:
            raise InvalidArgument("a turn about an axis takes one angle")
        return {"angle": angles, "axis": _exactly(axis, 3, "axis")}
    if single and dimension == 2:
        return {"angle": angles}
    return {"angles": _exactly(angles, 3, "angles")}


def _exactly(values: Any, count: int, name: str) -> tuple[Any, ...]:
    if not hasattr(values, "__len__") or len(values) != count:
        raise InvalidArgument(f"{name} takes {count} values here, in the order x, y, z")
    return per_axis(values, count, name)


def rotate(
    image: ImageLike,
    angles: PerAxis,
    *,
    axis: PerAxis | None = None,
    center: PerAxis | None = None,
    expand: bool = False,
    interpolation: Interpolation = "linear",
    fill: float = 0,
    spacing: PerAxis | None = None,
    origin: PerAxis | None = None,
    out: ImageLike | None = None,
    on_device: bool | None = None,
    device: DeviceLike = None,
) -> ImageLike:
    """Turns the object in an image. The pixel type is kept.

    `angles` are right-handed turns in degrees about the physical x axis, then y, then z. A 2D image
    takes one angle, and so does a turn about an `axis`. `center` is the physical point that stays,
    by default the image's centre. With `expand` the result grows so that nothing is cut off. Voxels
    from outside get `fill`.
    """
    operand = Operand(image, "the image")
    call = Call([operand], device, spacing, origin, on_device, out)
    grid = operand.place
    options = _turn(angles, axis, grid.dimension)
    options.update(interpolation=interpolation, fill=fill, expand=expand)
    if center is not None:
        options["center"] = _exactly(center, grid.dimension, "center")
    rotation = _core.Rotation(call.device._native, configured(_core.RotationOptions(), options))
    if expand:
        grid = Grid._of(rotation.output_grid(grid._native))
    output = call.output(grid, operand.pixels.dtype)
    rotation.run(call.natives()[0], output.native)
    return output.deliver()


def _resampler(call: Call, interpolation: Interpolation, fill: float) -> _core.Resampler:
    options = {"interpolation": interpolation, "fill": fill}
    return _core.Resampler(call.device._native, configured(_core.ResampleOptions(), options))


def resample(
    image: ImageLike,
    transform: Any = None,
    *,
    like: Grid | ImageLike | None = None,
    output_spacing: PerAxis | None = None,
    interpolation: Interpolation = "linear",
    fill: float = 0,
    dtype: DTypeLike | None = None,
    spacing: PerAxis | None = None,
    origin: PerAxis | None = None,
    out: ImageLike | None = None,
    on_device: bool | None = None,
    device: DeviceLike = None,
) -> ImageLike:
    """Gives result(x) = image(transform(x)), for physical points x.

    `transform` is a homogeneous matrix over x, y, z, or a linear SimpleITK or ITK transform. The
    result lies on `like`, a Grid or an image, else on the image's grid. `output_spacing` then
    changes its voxels and keeps its extent. `dtype` defaults to the image's.
    """
    operand = Operand(image, "the image")
    call = Call([operand], device, spacing, origin, on_device, out, like)
    grid = call.grid if output_spacing is None else call.grid.with_spacing(output_spacing)
    call.has_geometry |= output_spacing is not None
    affine = _IDENTITY if transform is None else to_affine(transform, grid.dimension)
    output = call.output(grid, operand.pixels.dtype if dtype is None else dtype)
    _resampler(call, interpolation, fill).run(call.natives()[0], affine, output.native)
    return output.deliver()


def warp(
    image: ImageLike,
    field: ImageLike,
    *,
    interpolation: Interpolation = "linear",
    fill: float = 0,
    dtype: DTypeLike | None = None,
    spacing: PerAxis | None = None,
    origin: PerAxis | None = None,
    out: ImageLike | None = None,
    on_device: bool | None = None,
    device: DeviceLike = None,
) -> ImageLike:
    """Gives result(x) = image(x + field(x)), on the grid of the field.

    A field has the shape (z, y, x, 3) or (y, x, 2). Its last axis is x, y, z, in physical units.
    Use "nearest" for labels. `dtype` defaults to the image's.
    """
    operand, shifts = Operand(image, "the image"), Operand(field, "the field", field=True)
    call = Call([operand, shifts], device, spacing, origin, on_device, out)
    output = call.output(shifts.place, operand.pixels.dtype if dtype is None else dtype)
    source, by = call.natives()
    _resampler(call, interpolation, fill).warp(source, by, output.native)
    return output.deliver()
