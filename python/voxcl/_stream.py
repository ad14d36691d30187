"""Reconstruction from views as they are acquired."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from . import _core
from ._call import Call
from ._correction import is_wide, readable, refuse_counts
from ._device_image import DeviceImage
from ._devices import claim_driver
from ._errors import InvalidArgument
from ._grid import Grid
from ._operand import ImageLike, Operand
from ._pixels import FLOAT32, format_of

if TYPE_CHECKING:
    from ._reconstruction import Fdk


def _one_view(grid: Grid) -> Grid:
    """The first view of a 2D or 3D grid, wherever that view stands in its stack."""
    native = grid._native
    return Grid(
        (*grid.size[:2], 1), (*grid.spacing[:2], 1), (*grid.origin[:2], 0), native.direction
    )


class FdkStream:
    """One reconstruction from views that come one or many at a time. Get it from `Fdk.stream`.

    I0 cannot be estimated from views that are yet to come, so counts need `i0` or `flat`.
    """

    def __init__(self, fdk: Fdk, detector: Grid | None = None) -> None:
        self._fdk = fdk
        self._view = detector and _one_view(detector)
        self._lock = threading.Lock()
        self._native: _core.FdkStream | None = None

    def _start(self, views: Operand) -> _core.FdkStream:
        fdk = self._fdk
        self._dtype = dtype = views.pixels.dtype
        self._device = device = Call([views], fdk._device).device
        self._view = self._view or (views.grid and _one_view(views.grid))
        size = (views.shape[-1], views.shape[-2], 1)
        detector = fdk.geometry._detector(size, fdk._pixel_size, self._view)
        self._view = self._view or _one_view(detector)
        refuse_counts(fdk._correction, readable(views, device))
        grid, in_scan = fdk._grids(detector)
        volume = _core.Resident(device._native, format_of(in_scan, FLOAT32))
        self._volume = DeviceImage(volume, device, grid.shape, FLOAT32, 1, grid)
        layout = format_of(detector, FLOAT32 if is_wide(dtype) else dtype)
        return _core.FdkStream(fdk._native([device], fdk._correction, None), layout, volume)

    def _started(self) -> _core.FdkStream:
        claim_driver()
        if self._native is None:
            raise InvalidArgument("no views were added yet")
        return self._native

    def _require_same_detector(self, views: Operand) -> None:
        if (views.pixels.dtype.kind == "f") != (self._dtype.kind == "f"):
            raise InvalidArgument(
                f"these views are {views.pixels.dtype}, but the first were {self._dtype}"
            )
        if views.grid is not None and _one_view(views.grid) != self._view:
            raise InvalidArgument(f"these views lie on {views.grid}, not on {self._view}")

    def add(self, views: ImageLike) -> None:
        """Takes the next view, or a stack of the next ones. Host arrays may be reused at once."""
        claim_driver()
        operand = Operand(views, "the views")
        with self._lock:
            if self._native is None:
                self._native = self._start(operand)
            self._require_same_detector(operand)
            self._native.add(readable(operand, self._device))

    def preview(self, *, on_device: bool = False) -> ImageLike:
        """The reconstruction from the views so far."""
        with self._lock:
            native, volume = self._started().preview(), self._volume
        image = DeviceImage(native, volume.device, volume.shape, FLOAT32, 1, volume.grid)
        return image if on_device else image.numpy()

    def finish(self, *, on_device: bool = False) -> ImageLike:
        """The volume. Raises InvalidArgument if views are missing."""
        with self._lock:
            self._started().finish()
        return self._volume if on_device else self._volume.numpy()
