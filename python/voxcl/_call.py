"""What every operation does around the library's call: choose a device, and deliver a result."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arguments import Array, PerAxis
from ._device_image import DeviceImage, note_use
from ._devices import DeviceLike, open_devices
from ._errors import InvalidArgument
from ._grid import Grid
from ._image import Image, placed
from ._operand import ImageLike, Native, Operand, holder_of
from ._pixels import as_array, format_of, shape_of
from ._toolkits import is_pyopencl


def _place(inputs: Sequence[Operand], spacing: PerAxis | None, origin: PerAxis | None) -> None:
    if spacing is None and origin is None and len(inputs) == 1:
        return
    plain = [each for each in inputs if each.grid is None]
    if spacing is not None or origin is not None:
        if not plain:
            raise InvalidArgument(
                f"spacing and origin describe plain arrays, but {inputs[0].name} has its own"
            )
        for each in plain:
            each.grid = Grid(each.shape[::-1], spacing, origin)
    elif 0 < len(plain) < len(inputs):
        for each in plain:
            each.lie_on(next(other for other in inputs if other.grid is not None))


class Call:
    """The result is of the first input's kind, unless `out` or `on_device` says otherwise.

    The work is `resident` if an input or the result is on the device. Otherwise the library gets
    host images, which it can cut to fit.
    """

    def __init__(
        self,
        inputs: Sequence[Operand],
        device: DeviceLike,
        spacing: PerAxis | None = None,
        origin: PerAxis | None = None,
        on_device: bool | None = None,
        out: ImageLike | None = None,
        like: Grid | ImageLike | None = None,
    ) -> None:
        images = inputs
        if like is not None and not isinstance(like, Grid):
            images = [*inputs, Operand(like, "like", field=None)]
        _place(images, spacing, origin)
        self.inputs, self.out = inputs, out
        self.grid = like if isinstance(like, Grid) else images[0 if like is None else -1].place
        self.has_geometry = like is self.grid or bool(images[0].grid or images[-1].grid)
        self.stays = inputs[0].on_device if on_device is None else on_device
        self.resident = False
        for each in inputs:
            if each.on_device:
                self.resident = True
                device = holder_of(device, each.pixels)
        if out is not None:
            self.stays = isinstance(out, DeviceImage) or is_pyopencl(out)
            device = holder_of(device, out)
        self.resident |= self.stays
        self.devices = open_devices(device)
        self.device = self.devices[0]

    def natives(self) -> list[Native]:
        if self.resident:
            return [each.resident(self.device) for each in self.inputs]
        return [each.native(self.device) for each in self.inputs]

    def output(self, grid: Grid, dtype: DTypeLike, placed_on: Grid | None = None) -> "Output":
        return Output(self, grid, np.dtype(dtype), placed_on or grid)

    def deliver(
        self,
        result: _core.Owned | _core.Resident,
        grid: Grid,
        dtype: np.dtype[Any],
        components: int = 1,
    ) -> Any:
        """Gives a new image the kind that the caller expects."""
        shape = shape_of(grid, components)
        known = grid if self.has_geometry else None
        if isinstance(result, _core.Owned):
            pixels = as_array(result, shape, dtype)
        else:
            image = DeviceImage(result, self.device, shape, dtype, components, known)
            if self.stays:
                self.note_uses()
                return image.pyopencl() if is_pyopencl(self.inputs[0].pixels) else image
            pixels = np.asarray(image)
        if self.inputs[0].rebuild:
            return self.inputs[0].rebuild(pixels, grid)
        return placed(pixels, grid) if known else pixels

    def note_uses(self) -> None:
        for image in (self.out, *(each.pixels for each in self.inputs)):
            if is_pyopencl(image):
                note_use(image, self.device)


class Output:
    """Where a call writes: a new image, or the caller's `out`."""

    def __init__(self, call: Call, grid: Grid, dtype: np.dtype[Any], placed_on: Grid) -> None:
        self._call, self._grid, self._dtype = call, grid, dtype
        self._memory: _core.Owned | _core.Resident | None = None
        self.native: _core.Target | _core.Resident
        layout = format_of(placed_on, dtype)
        if call.out is not None:
            self._check_out(call.out)
        if call.out is not None and call.stays:
            self.native = Operand(call.out, "out").resident(call.device, placed_on)
            return
        if call.out is not None:
            self.native = self._target = _core.Target.of(call.out, layout, call.out.strides)
        if call.resident:
            self.native = self._memory = _core.Resident(call.device._native, layout)
        elif call.out is None:
            self._memory = _core.Owned(layout)
            self.native = self._memory.target()

    def _check_out(self, out: Array) -> None:
        if not self._call.stays:
            if not isinstance(out, np.ndarray) or not out.flags.writeable:
                raise TypeError("out must be a writable array, or an image on the device")
            for each in self._call.inputs:
                if not each.on_device and np.may_share_memory(out, each.pixels):
                    raise InvalidArgument(f"out overlaps {each.name}; this cannot run in place")
        if (out.shape, out.dtype) != (self._grid.shape, self._dtype):
            raise InvalidArgument(
                f"out must be {self._dtype} of shape {self._grid.shape}, "
                f"not {out.dtype} of shape {out.shape}"
            )

    def deliver(self) -> Any:
        call, known = self._call, self._grid if self._call.has_geometry else None
        if call.out is None:
            assert self._memory is not None
            return call.deliver(self._memory, self._grid, self._dtype)
        if isinstance(self._memory, _core.Resident):
            self._memory.download(self._target)
        if call.resident:
            call.note_uses()
        if isinstance(call.out, DeviceImage):
            call.out.grid = known or call.out.grid
        elif isinstance(call.out, Image) and known:
            call.out._placement = placed(call.out, known)._placement
        elif known and not call.stays:
            return placed(call.out, known)
        return call.out
