"""One view of every kind of image that a call takes."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from . import _core, _toolkits
from ._arguments import Array
from ._device_image import DeviceImage, adopt
from ._devices import Device, DeviceLike
from ._errors import InvalidArgument
from ._grid import Grid, plain_grid
from ._image import Image, unmasked
from ._pixels import format_of, usable

ImageLike: TypeAlias = Any
"""An array, an Image, a DeviceImage, a SimpleITK or ITK image, or a PyOpenCL array."""

Native: TypeAlias = _core.Source | _core.Resident


class Operand:
    """`grid` is None until the image has been given a geometry."""

    __slots__ = ("components", "given", "grid", "name", "on_device", "pixels", "rebuild", "shape")

    def __init__(self, image: ImageLike, name: str, *, field: bool | None = False) -> None:
        """With a `field` of None, the image may be one or not."""
        self.given = image  # Some views of pixels do not keep their image alive.
        self.name = name
        self.grid: Grid | None = None
        self.on_device = False
        self.rebuild: Callable[[Array, Grid], Any] | None = None
        self.pixels: Any = usable(image) if type(image) is np.ndarray else self._unpack(image)
        if field is None and isinstance(image, DeviceImage):
            field = image._components > 1
        elif field is None:
            field = len(self.pixels.shape) > (self.grid.dimension if self.grid else 3)
        self.shape: tuple[int, ...] = self.pixels.shape[:-1] if field else self.pixels.shape
        self.components = len(self.shape) if field else 1
        self._check_shape(field)

    def _unpack(self, image: ImageLike) -> Any:
        if isinstance(image, DeviceImage):
            self.grid, self.on_device = image.grid, True
            return image
        if isinstance(image, Image):
            self.grid = image.grid
        elif _toolkits.is_pyopencl(image):
            if image.queue is None:
                raise InvalidArgument(f"{self.name} has no queue; use its with_queue method")
            self.on_device = True
            return image.view(np.uint8) if image.dtype == bool else image
        elif foreign := _toolkits.from_toolkit(image):
            image, self.grid, self.rebuild = foreign
        return usable(unmasked(image))

    def _check_shape(self, field: bool) -> None:
        whole = self.pixels.shape
        fits = len(self.shape) in (2, 3) and (self.grid is None or self.grid.shape == self.shape)
        if isinstance(self.pixels, DeviceImage) and not field:
            fits = fits and self.pixels._components == 1
        if field and not (fits and whole[-1] == self.components):
            raise InvalidArgument(
                f"{self.name} must be a field, of shape (z, y, x, 3) or (y, x, 2), not {whole}"
            )
        if not fits:
            raise InvalidArgument(
                f"{self.name} must be 2D or 3D with one value a pixel, but has the shape {whole}"
            )

    @property
    def place(self) -> Grid:
        """Its grid, or that of a plain array."""
        return self.grid or plain_grid(self.shape)

    def lie_on(self, other: "Operand") -> None:
        """Without a geometry of its own, this takes that of the other image."""
        if self.grid is not None or other.grid is None:
            return
        if self.shape == other.shape:
            self.grid = other.grid
        elif other.grid != plain_grid(other.shape):
            raise InvalidArgument(
                f"{self.name} has no geometry, and another size than {other.name}, which has one; "
                "wrap it in voxcl.Image"
            )

    def native(self, device: Device, grid: Grid | None = None, *, as_float: bool = False) -> Native:
        """The pixels where they are. `as_float` converts those on the host as they are read."""
        return self.resident(device, grid) if self.on_device else self.source(grid, as_float)

    def source(self, grid: Grid | None = None, as_float: bool = False) -> _core.Source:
        layout = format_of(grid or self.place, self.pixels.dtype, self.components)
        return _core.Source.of(self.pixels, layout, self.pixels.strides, as_float)

    def resident(self, device: Device, grid: Grid | None = None) -> _core.Resident:
        """The pixels on the device."""
        grid = grid or self.place
        if isinstance(self.pixels, DeviceImage):
            return self.pixels._native.placed_on(grid._native)
        if self.on_device:
            return adopt(self.pixels, device, grid, self.components)
        return _core.Resident.upload(device._native, self.source(grid))


def holder_of(device: DeviceLike, *images: ImageLike) -> DeviceLike:
    """`device` if given, else the Device or PyOpenCL queue of the first image that has one."""
    if device is not None:
        return device
    for image in images:
        if isinstance(image, DeviceImage):
            return image.device
        if _toolkits.is_pyopencl(image):
            return image.queue
    return None


def beside(image: ImageLike, name: str, owner: Operand, *, field: bool = False) -> Operand:
    """A mask or a field that goes with `owner`."""
    operand = Operand(image, name, field=field)
    operand.lie_on(owner)
    return operand
