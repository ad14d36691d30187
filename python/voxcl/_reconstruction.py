"""Cone-beam reconstruction."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _core
from ._arguments import PerAxis, Progress, as_callback, configured, take
from ._call import Call
from ._correction import CorrectionOptions, log, make_correction, readable, settled
from ._devices import Device, DeviceLike
from ._errors import InvalidArgument
from ._geometry import Geometry
from ._grid import Grid
from ._operand import ImageLike, Native, Operand
from ._pixels import FLOAT32
from ._stream import FdkStream
from ._volume import VolumeChoice

if TYPE_CHECKING:
    from typing_extensions import Unpack


class FdkOptions(CorrectionOptions, total=False):
    """The keywords of `fdk` and `Fdk`. Those of CorrectionOptions come on top.

    pixel_size: The pitch of a centred detector, one number or u, v. Plain arrays need it.
    size, spacing, origin: The volume's, as x, y, z, where y is the rotation axis. By default it is
        centred, and covers the field of view at the detector's resolution.
    like: A Grid or an image that gives all three, and the direction.
    window, cutoff: The ramp's window ("ram-lak"), and where it ends as a share of Nyquist (1).
    hann_y: The cut-off of a Hann window along the rotation axis.
    pad: For objects wider than the detector: continues each row by this share of its length.
    short_scan_gap: The least gap in degrees that can make a scan a short one (20).
    limited_angle: Goes on with an arc that is too short.
    half_fan: False applies no weights for a displaced detector.
    fov_mask: Sets voxels that some views miss to air.
    hounsfield: Water's attenuation. With it, the volume is in Hounsfield units.
    fft: The FFT library. The default is "vkfft" on a GPU, else "clfft".
    """

    pixel_size: PerAxis
    size: PerAxis
    spacing: PerAxis
    origin: PerAxis
    like: Grid | ImageLike
    window: Literal["ram-lak", "shepp-logan", "cosine", "hamming", "hann"]
    cutoff: float
    hann_y: float
    pad: float
    short_scan_gap: float
    limited_angle: bool
    half_fan: bool
    fov_mask: bool
    hounsfield: float
    fft: Literal["clfft", "vkfft"]


def _stack(projections: ImageLike, views: int) -> Operand:
    operand = Operand(projections, "the projections")
    if len(operand.shape) == 2 and not operand.on_device:  # A fan beam's sinogram.
        operand.pixels = operand.pixels[:, np.newaxis]
        operand.shape = operand.pixels.shape
        if row := operand.grid:
            direction = np.diag([row.direction[0], 1, 1])
            operand.grid = Grid(
                operand.shape[::-1], row.spacing[0], (row.origin[0], 0, 0), direction
            )
    if len(operand.shape) != 3 or operand.shape[0] != views:
        raise InvalidArgument(
            f"the geometry has {views} views, but the projections have the shape {operand.shape}; "
            "their axes are view, row and column"
        )
    return operand


class Fdk:
    """`fdk` for many scans with one geometry. See FdkOptions for the keywords."""

    def __init__(
        self, geometry: Geometry, *, device: DeviceLike = None, **options: Unpack[FdkOptions]
    ) -> None:
        if not isinstance(geometry, Geometry):
            raise TypeError(f"geometry is a voxcl.Geometry, not {type(geometry).__name__}")
        given: dict[str, Any] = dict(options)
        self.geometry = geometry
        self._device = device
        self._pixel_size = given.pop("pixel_size", None)
        self._volume = VolumeChoice(**take(given, ("size", "spacing", "origin", "like")))
        self._correction = make_correction(take(given, CorrectionOptions.__annotations__))
        self._options = configured(_core.FdkOptions(), given)
        self._last: tuple[object, tuple[Grid, Grid, Grid]] | None = None

    def _detector(self, stack: Operand) -> Grid:
        return self.geometry._detector(stack.shape[::-1], self._pixel_size, stack.grid)

    def _prepare(
        self, stack: Operand, device: Device, detector: Grid
    ) -> tuple[Native, _core.Correction]:
        views = readable(stack, device, detector)
        return views, settled(self._correction, views, stack.pixels.dtype)

    def _all_grids(self, stack: Operand) -> tuple[Grid, Grid, Grid]:
        """The detector's and `_grids`. They take as long as a small scan, so the last are kept."""
        key = (self.geometry, stack.shape, stack.grid and stack.grid._native)
        last = self._last
        if last is None or last[0] != key:
            detector = self._detector(stack)
            last = self._last = key, (detector, *self._grids(detector))
        return last[1]

    def _grids(self, detector: Grid) -> tuple[Grid, Grid]:
        """The volume's grid as the caller sees it, and as the library does."""
        grid, frame = self._volume.grid(self.geometry, detector), self.geometry._frame
        return grid, grid if frame is None else Grid._of(frame.in_scan(grid._native))

    def _native(
        self, devices: list[Device], correction: _core.Correction, progress: Progress | None
    ) -> _core.Fdk:
        natives = [device._native for device in devices]
        return _core.Fdk(
            natives, self.geometry._native, self._options, correction, as_callback(progress)
        )

    def __call__(
        self,
        projections: ImageLike,
        *,
        progress: Progress | None = None,
        out: ImageLike | None = None,
        on_device: bool | None = None,
    ) -> ImageLike:
        """Reconstructs a stack that is indexed by view, row and column."""
        stack = _stack(projections, len(self.geometry))
        call = Call([stack], self._device, on_device=on_device, out=out)
        call.has_geometry = True
        detector, grid, in_scan = self._all_grids(stack)
        views, correction = self._prepare(stack, call.device, detector)
        output = call.output(grid, FLOAT32, in_scan)
        self._native(call.devices, correction, progress).run(views, output.native)
        return output.deliver()

    def calibrated(
        self, projections: ImageLike, *, find_center: bool = True, rings: bool = False
    ) -> Fdk:
        """A copy with the detector's offset (in `geometry`) or the rings that this scan shows."""
        stack = _stack(projections, len(self.geometry))
        device = Call([stack], self._device).device
        views, correction = self._prepare(stack, device, self._detector(stack))
        survey = _core.survey(device._native, views, self.geometry._native, correction)
        tuned = copy.copy(self)
        if rings:
            tuned._correction = _core.Correction(self._correction)
            survey.remove_rings(tuned._correction)
        if find_center:
            shifted = self.geometry._native.shifted_across_axis(survey.find_centre())
            tuned.geometry = self.geometry._with_views(shifted.rows())
            log.info("the detector's offset across the axis is %g", shifted.offset_across_axis())
        return tuned

    def stream(self, detector: Grid | None = None) -> FdkStream:
        """Starts a reconstruction that takes its views as they are acquired.

        `detector` is the grid of a view or of a stack, for views that come as plain arrays.
        """
        return FdkStream(self, detector)


def fdk(
    projections: ImageLike,
    geometry: Geometry,
    *,
    find_center: bool = False,
    rings: bool = False,
    progress: Progress | None = None,
    out: ImageLike | None = None,
    on_device: bool | None = None,
    device: DeviceLike = None,
    **options: Unpack[FdkOptions],
) -> ImageLike:
    """Reconstructs a circular scan into a float32 volume of attenuation per unit length.

    `projections` are indexed by view, row and column; a 2D array is a fan beam's sinogram. Short
    scans, half fans and parallel beams are recognised. `find_center` finds the detector's offset
    from the data, and `rings` removes ring artefacts. `device` may be "all", or a list. `out` may
    be a memory-mapped array, so that the volume need not fit in memory.

    Plain arrays need `pixel_size`. The volume is set by `size`, `spacing` and `origin`, or by
    `like`. See FdkOptions and CorrectionOptions for these and the other keywords.
    """
    reconstruct = Fdk(geometry, device=device, **options)
    if find_center or rings:
        reconstruct = reconstruct.calibrated(projections, find_center=find_center, rings=rings)
    return reconstruct(projections, progress=progress, out=out, on_device=on_device)
