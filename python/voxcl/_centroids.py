"""Spot centroids. Positions are x, y in pixels, whose centres are whole numbers from 0."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import configured, rows_of
from ._call import Call
from ._devices import Device, DeviceLike, claim_driver, open_devices
from ._operand import ImageLike, Operand

if TYPE_CHECKING:
    from typing_extensions import Unpack

_STATUSES = np.array(_core.spot_statuses())


class CentroidOptions(TypedDict, total=False):
    """How centroids are found. By default it is one pass, with no threshold or window.

    iterations, multiplier: Each further pass centres the box on the last result, and scales it.
    dark, background: A frame (or a stack, which is averaged) and a number to subtract.
    threshold, relative_threshold: Subtracted next; what is left below zero does not count. The
        relative one is a share of the box's peak.
    window: The sigma of a Gaussian window that follows the spot: one, or one for each reference.
    precision: Of the sums. The default is "double" for wide pixel types, if the device has it.
    """

    iterations: int
    multiplier: float
    dark: ImageLike
    background: float
    threshold: float
    relative_threshold: float
    window: ArrayLike
    precision: Literal["float", "double"]


def _options(device: Device, radius: float, given: dict[str, Any]) -> _core.CentroidOptions:
    dark = given.pop("dark", None)
    if given.get("window") is not None:
        given["window"] = np.ravel(given["window"]).tolist()
    options = configured(_core.CentroidOptions(), {**given, "radius": radius})
    if dark is not None:
        options.set_dark(Operand(dark, "the dark frame").native(device))
    return options


class Spots:
    """Arrays with an entry for each reference. A stack of frames adds a first axis."""

    __slots__ = ("_rows",)

    def __init__(self, rows: NDArray[np.float64]) -> None:
        self._rows = rows

    @property
    def position(self) -> NDArray[np.float64]:
        """x, y. NaN where there is none."""
        return self._rows[..., 0:2]

    @property
    def shift(self) -> NDArray[np.float64]:
        """The position minus the reference."""
        return self._rows[..., 2:4]

    @property
    def flux(self) -> NDArray[np.float64]:
        """The sum over the last box, after all subtractions."""
        return self._rows[..., 4]

    @property
    def status(self) -> NDArray[np.str_]:
        """One of ok, clipped and bad_pixels; or with no position, empty, off_image and lost."""
        return _STATUSES[self._rows.view(np.int32)[..., 10]]

    def __repr__(self) -> str:
        return f"Spots(position={self.position!r})"


class Centroider:
    """`centroids` for a stream of frames: from the second on, each is one copy and one launch."""

    def __init__(
        self,
        references: ArrayLike,
        radius: float,
        *,
        device: DeviceLike = None,
        **options: Unpack[CentroidOptions],
    ) -> None:
        points = rows_of(references, 2, "references")
        self.device = open_devices(device)[0]
        self._count = len(points)
        settings = _options(self.device, radius, dict(options))
        self._native = _core.Centroider(self.device._native, points, settings)

    def __call__(self, frames: ImageLike) -> Spots:
        """Takes one frame, or a stack. A `pinned_array` gives the least delay."""
        claim_driver()
        operand = Operand(frames, "the frame")
        rows = self._native.run(operand.native(self.device))
        return Spots(rows.reshape(*operand.shape[:-2], self._count, rows.shape[1]))


def centroids(
    frames: ImageLike,
    references: ArrayLike,
    radius: float,
    *,
    device: DeviceLike = None,
    **options: Unpack[CentroidOptions],
) -> Spots:
    """Finds the intensity-weighted centroid near each reference, in a frame or a stack of frames.

    `references` has x, y in each row. A box reaches `radius` + 0.5 from its centre, and pixels
    count by the share that is inside. See CentroidOptions for the other keywords.
    """
    chosen = Call([Operand(frames, "the frame")], device).device
    return Centroider(references, radius, device=chosen, **options)(frames)


def find_spots(
    frame: ImageLike,
    radius: float,
    *,
    least_height: float = _core.least_spot_height,
    device: DeviceLike = None,
    **options: Unpack[CentroidOptions],
) -> NDArray[np.float64]:
    """The references in a flat-wavefront frame, placed so that `centroids` measures no shift on it.

    Spots that are lower than `least_height` times the typical one are passed over.
    """
    operand = Operand(frame, "the frame")
    chosen = Call([operand], device).device
    settings = _options(chosen, radius, dict(options))
    found = _core.find_spots(chosen._native, operand.native(chosen), settings, least_height)
    return np.reshape(found, (-1, 2))
