"""Moving images to a device, and memory that gets there fastest."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arguments import Array, PerAxis
from ._call import Call
from ._device_image import DeviceImage
from ._devices import DeviceLike, open_devices
from ._errors import InvalidArgument
from ._grid import plain_grid
from ._operand import ImageLike, Operand
from ._pixels import as_array, format_of


def to_device(
    image: ImageLike,
    device: DeviceLike = None,
    *,
    spacing: PerAxis | None = None,
    origin: PerAxis | None = None,
    field: bool = False,
) -> DeviceImage:
    """Copies an image from the host to a device.

    `field` says that the last axis holds a displacement. Only a plain 2D field needs it.
    """
    operand = Operand(image, "the image", field=field or None)
    if operand.on_device:
        raise InvalidArgument("the image is on a device already")
    call = Call([operand], device, spacing, origin, on_device=True)
    resident = operand.resident(call.device)
    pixels = operand.pixels
    return DeviceImage(
        resident, call.device, pixels.shape, pixels.dtype, operand.components, operand.grid
    )


def pinned_array(shape: Sequence[int], dtype: DTypeLike, device: DeviceLike = None) -> Array:
    """An uninitialised 2D or 3D array that the device copies at the full speed of its bus.

    It is slow to make, so keep it, such as for a camera's frames.
    """
    grid = plain_grid(tuple(shape))
    memory = _core.Pinned(open_devices(device)[0]._native, format_of(grid, np.dtype(dtype)))
    return as_array(memory, grid.shape, dtype)
