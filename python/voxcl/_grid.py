"""Where an image's voxels lie."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import PerAxis, counts_per_axis, per_axis
from ._errors import InvalidArgument

_IDENTITY = (1, 0, 0, 0, 1, 0, 0, 0, 1)


def _padded_direction(direction: ArrayLike, dimension: int) -> list[float]:
    given = np.asarray(direction, float)
    if given.size != dimension**2:
        raise InvalidArgument(f"direction takes {dimension**2} values here, not {given.size}")
    matrix = np.eye(3)
    matrix[:dimension, :dimension] = given.reshape(dimension, dimension)
    return list(matrix.flat)


class Grid:
    """The geometry of a 2D or 3D image, with ITK's meaning and in the order x, y, z.

    Voxel i lies at `origin + direction @ (spacing * i)`. One number stands for all axes. Two grids
    are equal if their voxels agree to a thousandth of a voxel.
    """

    __slots__ = ("_native", "dimension", "shape", "size")
    dimension: int
    size: tuple[int, ...]
    shape: tuple[int, ...]
    """The size as an array has it: z, y, x."""

    def __init__(
        self,
        size: Sequence[int],
        spacing: PerAxis | None = None,
        origin: PerAxis | None = None,
        direction: ArrayLike | None = None,
    ) -> None:
        dimension = len(size)
        if dimension not in (2, 3):
            raise InvalidArgument(f"an image is 2D or 3D, but this one has {dimension} axes")
        self._adopt(
            _core.Grid(
                counts_per_axis(size, dimension, "size", 1),
                per_axis(1 if spacing is None else spacing, dimension, "spacing", 1),
                per_axis(0 if origin is None else origin, dimension, "origin"),
                _IDENTITY if direction is None else _padded_direction(direction, dimension),
                dimension,
            )
        )

    def _adopt(self, native: _core.Grid) -> None:
        self._native = native
        self.dimension = native.dimension
        self.size = tuple(native.size[: self.dimension])
        self.shape = self.size[::-1]

    @classmethod
    def _of(cls, native: _core.Grid) -> Grid:
        grid = cls.__new__(cls)
        grid._adopt(native)
        return grid

    @classmethod
    def centered(cls, size: Sequence[int], spacing: PerAxis = 1) -> Grid:
        """A grid whose centre is the point 0."""
        steps = per_axis(spacing, len(size), "spacing")[: len(size)]
        return cls(size, steps, [step * (1 - n) / 2 for step, n in zip(steps, size, strict=True)])

    @property
    def spacing(self) -> tuple[float, ...]:
        return tuple(self._native.spacing[: self.dimension])

    @property
    def origin(self) -> tuple[float, ...]:
        """The centre of the first voxel."""
        return tuple(self._native.origin[: self.dimension])

    @property
    def direction(self) -> tuple[float, ...]:
        """Row by row."""
        entries, axes = self._native.direction, range(self.dimension)
        return tuple(entries[3 * row + column] for row in axes for column in axes)

    def with_spacing(self, spacing: PerAxis) -> Grid:
        """The same stretch of space, to the nearest voxel, around the same centre."""
        return Grid._of(self._native.with_spacing(per_axis(spacing, self.dimension, "spacing", 1)))

    def point_at(self, index: PerAxis) -> tuple[float, ...]:
        """The physical point of a continuous index, both as x, y, z."""
        point = self._native.point_at(per_axis(index, self.dimension, "index"))
        return tuple(point[: self.dimension])

    def index_at(self, point: PerAxis) -> tuple[float, ...]:
        """The reverse of `point_at`."""
        index = self._native.index_at(per_axis(point, self.dimension, "point"))
        return tuple(index[: self.dimension])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Grid) and self._native.matches(other._native)

    def __hash__(self) -> int:
        return hash(self.size)

    def __reduce__(self) -> tuple[Any, ...]:
        return Grid, (self.size, self.spacing, self.origin, self.direction)

    def __repr__(self) -> str:
        return (
            f"Grid(size={self.size}, spacing={self.spacing}, origin={self.origin}, "
            f"direction={self.direction})"
        )


class HasGrid:
    """Gives the parts of an image's grid."""

    __slots__ = ()

    def _known_grid(self) -> Grid:
        grid: Grid | None = self.grid  # type: ignore[attr-defined]
        if grid is None:
            raise AttributeError("this image has no grid: it was a plain or a rearranged array")
        return grid

    @property
    def spacing(self) -> tuple[float, ...]:
        return self._known_grid().spacing

    @property
    def origin(self) -> tuple[float, ...]:
        return self._known_grid().origin

    @property
    def direction(self) -> tuple[float, ...]:
        return self._known_grid().direction


@lru_cache
def plain_grid(shape: tuple[int, ...]) -> Grid:
    """The grid of an array that has no geometry."""
    return Grid(shape[::-1])
