"""Registration: the automatic method, and ITK's demons."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import PerAxis, Progress, as_callback, configured, per_axis
from ._call import Call
from ._devices import DeviceLike, claim_driver
from ._operand import ImageLike, Operand, beside, holder_of
from ._pixels import FLOAT32, format_of
from ._transform import to_affine, to_matrix

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _pair(fixed: ImageLike, moving: ImageLike) -> list[Operand]:
    return [Operand(fixed, "the fixed image"), Operand(moving, "the moving image")]


def _companions(
    call: Call,
    fixed_mask: ImageLike | None,
    moving_mask: ImageLike | None,
    initial_field: ImageLike | None,
) -> dict[str, object]:
    fixed, moving = call.inputs
    given = (
        ("fixed_mask", fixed_mask, fixed, False),
        ("moving_mask", moving_mask, moving, False),
        ("initial_field", initial_field, fixed, True),
    )
    return {
        name: beside(image, name, owner, field=field).resident(call.device)
        for name, image, owner, field in given
        if image is not None
    }


def _deliver_field(call: Call, field: _core.Owned | _core.Resident) -> ImageLike:
    return call.deliver(field, call.grid, FLOAT32, call.grid.dimension)


@dataclass(frozen=True, eq=False)
class Registration:
    """What `register` found."""

    field: ImageLike
    """The whole transform, on the fixed grid: `warp(moving, field)` matches the fixed image."""
    transform: NDArray[np.float64]
    """Its rigid or affine part, as a matrix from points of the fixed image to the moving one."""
    similarity_before: float
    """A mean correlation where the images overlap, or for "ssd" the mean squared difference."""
    similarity_after: float
    overlap: float
    """The share of the fixed grid where both images end up."""
    largest_displacement: float
    folded_share: float


def register(
    fixed: ImageLike,
    moving: ImageLike,
    *,
    transform: Literal["rigid", "affine", "deformable"] = "deformable",
    metric: Literal["lncc", "mind", "ssd"] = "lncc",
    stiffness: float = 1,
    initial_transform: Any = None,
    initial_field: ImageLike | None = None,
    align_centers: bool = False,
    fixed_mask: ImageLike | None = None,
    moving_mask: ImageLike | None = None,
    progress: Progress | None = None,
    spacing: PerAxis | None = None,
    origin: PerAxis | None = None,
    on_device: bool | None = None,
    device: DeviceLike = None,
) -> Registration:
    """Rigid, affine or deformable registration that takes its settings from the images.

    "lncc" suits one modality, "mind" two, and "ssd" equal intensities. A `stiffness` above 1 gives
    a smoother field. `initial_transform` or `initial_field` replaces the search for a start, and
    `align_centers` is for headers that say nothing of each other. Where a mask is 0, its image
    counts as absent.
    """
    device = holder_of(device, fixed, moving, fixed_mask, moving_mask, initial_field)
    call = Call(_pair(fixed, moving), device, spacing, origin, on_device)
    given = _companions(call, fixed_mask, moving_mask, initial_field)
    given.update(transform=transform, metric=metric, stiffness=stiffness)
    given.update(align_centers=align_centers, progress=as_callback(progress))
    if initial_transform is not None:
        given["initial_transform"] = to_affine(initial_transform, call.grid.dimension)
    options = configured(_core.RegistrationOptions(), given)
    field, report = _core.register(call.device._native, options, *call.natives())
    return Registration(
        _deliver_field(call, field),
        to_matrix(report.linear, call.grid.dimension),
        report.similarity_before,
        report.similarity_after,
        report.overlap,
        report.largest_displacement,
        report.folded_share,
    )


class DemonsSettings(TypedDict, total=False):
    """What one demons iteration does. The defaults are ITK's.

    variant: "classic" (the default), "symmetric" or "diffeomorphic".
    gradient: What the force follows: "fixed" for the classic variant, else "symmetric".
    sigma, update_sigma: The smoothing of the field (1) and of each update (0), in voxels.
    kernel_error, kernel_radius: Where a Gaussian is cut off (0.1, 30).
    intensity_threshold: Smaller differences exert no force (0.001).
    max_step: The longest update, in voxels (0.5); 0 for no limit.
    first_order: Makes the diffeomorphic variant skip the exponential.
    """

    variant: Literal["classic", "symmetric", "diffeomorphic"]
    gradient: Literal["symmetric", "fixed", "warped-moving", "mapped-moving"]
    sigma: PerAxis
    update_sigma: PerAxis
    kernel_error: float
    kernel_radius: int
    intensity_threshold: float
    max_step: float
    first_order: bool


def _settings(given: Mapping[str, Any], dimension: int) -> _core.DemonsSettings:
    sigmas = {
        name: per_axis(given[name], dimension, name)
        for name in ("sigma", "update_sigma")
        if given.get(name) is not None
    }
    return configured(_core.DemonsSettings(), {**given, **sigmas})


def demons(
    fixed: ImageLike,
    moving: ImageLike,
    iterations: int | Sequence[int] = 10,
    *,
    match_histograms: bool = False,
    rms_stop: float = 0,
    initial_field: ImageLike | None = None,
    fixed_mask: ImageLike | None = None,
    moving_mask: ImageLike | None = None,
    progress: Progress | None = None,
    spacing: PerAxis | None = None,
    origin: PerAxis | None = None,
    on_device: bool | None = None,
    device: DeviceLike = None,
    **settings: Unpack[DemonsSettings],
) -> ImageLike:
    """The field that ITK's demons filters find: `warp(moving, field)` matches `fixed`.

    A list of `iterations` makes a pyramid, coarsest first, whose levels double in size. A level
    ends once the RMS change is below `rms_stop`. See DemonsSettings for the other keywords.
    """
    device = holder_of(device, fixed, moving, fixed_mask, moving_mask, initial_field)
    call = Call(_pair(fixed, moving), device, spacing, origin, on_device)
    given = _companions(call, fixed_mask, moving_mask, initial_field)
    given.update(rms_stop=rms_stop, progress=as_callback(progress))
    given["settings"] = _settings(settings, call.grid.dimension)
    given["match_histograms"] = _core.HistogramMatching() if match_histograms else None
    given["levels" if hasattr(iterations, "__len__") else "iterations"] = iterations
    options = configured(_core.DemonsOptions(), given)
    return _deliver_field(call, _core.demons(call.device._native, options, *call.natives()))


class DemonsStep(NamedTuple):
    """Over the voxels that map into the moving image, before the update is applied."""

    metric: float
    """The mean squared difference."""
    rms_change: float
    voxels: int


class DemonsSolver:
    """Demons an iteration at a time, for your own schedule or stopping rule."""

    def __init__(
        self,
        fixed: ImageLike,
        moving: ImageLike,
        *,
        spacing: PerAxis | None = None,
        origin: PerAxis | None = None,
        on_device: bool | None = None,
        device: DeviceLike = None,
    ) -> None:
        self._call = call = Call(_pair(fixed, moving), device, spacing, origin, on_device)
        self._native = _core.DemonsSolver(*(each.resident(call.device) for each in call.inputs))
        self._lock = threading.Lock()

    def step(self, **settings: Unpack[DemonsSettings]) -> DemonsStep:
        """Runs one iteration. See DemonsSettings for the keywords."""
        claim_driver()
        with self._lock:
            return DemonsStep(*self._native.step(_settings(settings, self._call.grid.dimension)))

    @property
    def field(self) -> ImageLike:
        """A copy of the field so far. Assign one, on any grid, to continue from it."""
        claim_driver()
        call = self._call
        field = _core.Resident(
            call.device._native, format_of(call.grid, FLOAT32, call.grid.dimension)
        )
        with self._lock:
            self._native.get_field(field)
        return _deliver_field(call, field)

    @field.setter
    def field(self, field: ImageLike) -> None:
        claim_driver()
        operand = beside(field, "the field", self._call.inputs[0], field=True)
        with self._lock:
            self._native.set_field(operand.resident(self._call.device))


def match_histogram(
    image: ImageLike,
    reference: ImageLike,
    *,
    bins: int = 1024,
    points: int = 7,
    threshold_at_mean: bool = True,
    on_device: bool | None = None,
    device: DeviceLike = None,
) -> ImageLike:
    """The image as float32, mapped so that `points` of its quantiles are the reference's.

    `threshold_at_mean` leaves the voxels below the mean, mostly background, out of the quantiles.
    """
    operand, other = Operand(image, "the image"), Operand(reference, "the reference")
    call = Call([operand], holder_of(device, image, reference), on_device=on_device)
    given = {"bins": bins, "points": points, "threshold_at_mean": threshold_at_mean}
    options = configured(_core.HistogramMatching(), given)
    matched = _core.match_histogram(
        operand.resident(call.device), other.resident(call.device), options
    )
    return call.deliver(matched, call.grid, FLOAT32)
