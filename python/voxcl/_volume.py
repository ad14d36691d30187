"""The grid on which a scan is reconstructed."""

from dataclasses import dataclass

import numpy as np

from ._arguments import PerAxis, counts_per_axis
from ._errors import InvalidArgument
from ._geometry import Geometry
from ._grid import Grid
from ._operand import ImageLike, Operand


def _field_of_view(geometry: Geometry, detector: Grid) -> tuple[list[float], list[float]]:
    """The voxels along each axis that the detector resolves, and their spacing."""
    columns, rows, _ = detector.size
    across, along, _ = detector.spacing
    off_centre = detector.point_at(((columns - 1) / 2, (rows - 1) / 2, 0))[0]
    width = columns + round(2 * abs(off_centre + geometry._native.offset_across_axis()) / across)
    scale = float(geometry.sid[0] / geometry.sdd[0]) if geometry.sdd[0] else 1.0
    axis = (
        1
        if geometry._frame is None
        else int(np.argmax(np.abs(geometry._frame.to_scan.matrix[3:6])))
    )
    counts, steps = [float(width)] * 3, [across * scale] * 3
    counts[axis], steps[axis] = rows, along * scale
    return counts, steps


@dataclass
class VolumeChoice:
    size: PerAxis | None = None
    spacing: PerAxis | None = None
    origin: PerAxis | None = None
    like: Grid | ImageLike | None = None

    def __post_init__(self) -> None:
        if self.like is None:
            return
        if not (self.size is None and self.spacing is None and self.origin is None):
            raise InvalidArgument("give like, or size, spacing and origin, not both")
        if not isinstance(self.like, Grid):
            self.like = Operand(self.like, "like", field=None).grid
        if self.like is None:
            raise InvalidArgument("like has no geometry; give size and spacing instead")
        if self.like.dimension != 3:
            raise InvalidArgument("like must be 3D; a fan beam's slice has the size (x, 1, z)")

    def grid(self, geometry: Geometry, detector: Grid) -> Grid:
        """What is not given covers the field of view."""
        if isinstance(self.like, Grid):
            return self.like
        size, spacing = self.size, self.spacing
        if size is None or spacing is None:
            size, spacing = self._covering(*_field_of_view(geometry, detector))
        counts = counts_per_axis(size, 3, "size")
        if detector.size[1] == 1 and np.isscalar(size):
            counts = (counts[0], 1, counts[2])  # A fan beam sees one slice.
        if self.origin is None:
            return Grid.centered(counts, spacing)
        return Grid(counts, spacing, self.origin)

    def _covering(self, counts: list[float], steps: list[float]) -> tuple[PerAxis, PerAxis]:
        extents = [count * step for count, step in zip(counts, steps, strict=True)]
        if self.size is not None:
            return self.size, extents[0] / max(counts_per_axis(self.size, 3, "size")[0], 1)
        spacing = steps if self.spacing is None else Grid((1, 1, 1), self.spacing).spacing
        return [
            max(round(extent / step), 1) for extent, step in zip(extents, spacing, strict=True)
        ], spacing
