"""The geometry of a scan."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import Array, PerAxis, per_axis, rows_of
from ._errors import InvalidArgument
from ._grid import Grid


class Geometry:
    """The views of a scan, in the order of its projections, as RTK describes them.

    The gantry turns about y. `sid` and `sdd` are the distances from the source to the isocentre and
    to the detector; an `sdd` of 0 is a parallel beam. Angles are in degrees, and offsets are x, y.
    Each argument is one value, or one for each view. Indexing picks views, as it does from the
    stack.
    """

    def __init__(
        self,
        angles: ArrayLike,
        sid: ArrayLike,
        sdd: ArrayLike,
        *,
        out_of_plane: ArrayLike = 0,
        in_plane: ArrayLike = 0,
        source_offset: ArrayLike = (0, 0),
        detector_offset: ArrayLike = (0, 0),
    ) -> None:
        if np.ndim(angles) != 1:
            raise InvalidArgument("angles takes one value for each view")
        rows = np.empty((np.size(angles), 9))
        numbers = {"sid": sid, "sdd": sdd, "angles": angles}
        numbers.update(out_of_plane=out_of_plane, in_plane=in_plane)
        for column, (name, values) in enumerate(numbers.items()):
            rows[:, column] = _for_each_view(values, (len(rows),), name)
        rows[:, 5:7] = _for_each_view(source_offset, (len(rows), 2), "source_offset")
        rows[:, 7:9] = _for_each_view(detector_offset, (len(rows), 2), "detector_offset")
        self.__setstate__((rows, None))

    def __getstate__(self) -> tuple[Any, ...]:
        return self._rows, self._vectors, *(self._counts or ())

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        """The views, then ASTRA's vectors and its counts of columns and rows, where known."""
        self._rows: Array = state[0]
        self._vectors: Array | None = state[1]
        self._counts: tuple[int, int] | None = state[2:] if len(state) == 4 else None
        self._rows.flags.writeable = False
        self._native = _core.Views(self._rows)
        self._frame = None if self._vectors is None else _core.VectorScan(self._vectors)

    @classmethod
    def _of(
        cls, rows: Array, vectors: Array | None = None, counts: tuple[int, int] | None = None
    ) -> Geometry:
        geometry = cls.__new__(cls)
        geometry.__setstate__((np.ascontiguousarray(rows), vectors, *(counts or ())))
        return geometry

    def _with_views(self, rows: Array) -> Geometry:
        return Geometry._of(rows, self._vectors, self._counts)

    @classmethod
    def circular(
        cls,
        views: int,
        sid: float,
        sdd: float,
        *,
        arc: float = 360,
        first_angle: float = 0,
        **more: ArrayLike,
    ) -> Geometry:
        """Views that are `arc / views` degrees apart. Other keywords are those of Geometry."""
        return cls(first_angle + np.linspace(0, arc, views, endpoint=False), sid, sdd, **more)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Geometry:
        """Reads RTK's geometry XML."""
        return cls._of(_core.Views.read(path).rows())

    @classmethod
    def from_astra(cls, vectors: ArrayLike | dict[str, Any]) -> Geometry:
        """From ASTRA's `cone_vec` geometry, or its array of 12 numbers for each view.

        These give the detector's pixels too, and volumes then lie in ASTRA's coordinates. ASTRA
        indexes a sinogram by row, view and column, so pass `sinogram.transpose(1, 0, 2)`.
        """
        if not isinstance(vectors, dict):
            return cls.from_astra({"type": "cone_vec", "Vectors": vectors})
        if vectors.get("type") != "cone_vec":
            raise InvalidArgument(
                f"the geometry is {vectors.get('type')!r}, not 'cone_vec'; see astra.geom_2vec"
            )
        rows = rows_of(vectors["Vectors"], 12, "the vectors").copy()
        columns, lines = vectors.get("DetectorColCount"), vectors.get("DetectorRowCount")
        counts = (columns, lines) if columns and lines else None
        return cls._of(_core.VectorScan(rows).views().rows(), rows, counts)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Writes RTK's geometry XML, whose gantry turns about y wherever ASTRA's vectors did."""
        if self._frame is not None and self._frame.mirrored:
            raise InvalidArgument("the detector is mirrored, which RTK's file cannot say")
        self._native.write(path)

    @property
    def sid(self) -> NDArray[np.float64]:
        return self._rows[:, 0]

    @property
    def sdd(self) -> NDArray[np.float64]:
        return self._rows[:, 1]

    @property
    def angles(self) -> NDArray[np.float64]:
        return self._rows[:, 2]

    @property
    def out_of_plane(self) -> NDArray[np.float64]:
        return self._rows[:, 3]

    @property
    def in_plane(self) -> NDArray[np.float64]:
        return self._rows[:, 4]

    @property
    def source_offset(self) -> NDArray[np.float64]:
        return self._rows[:, 5:7]

    @property
    def detector_offset(self) -> NDArray[np.float64]:
        return self._rows[:, 7:9]

    @property
    def matrices(self) -> NDArray[np.float64]:
        """RTK's 3 x 4 matrix for each view, from a point to homogeneous detector coordinates."""
        return self._native.matrices().reshape(-1, 3, 4)

    def _detector(
        self, size: tuple[int, ...], pixel_size: PerAxis | None, own: Grid | None = None
    ) -> Grid:
        """The grid of a stack of `size`, which may have a geometry of its own."""
        if self._frame is not None:
            if pixel_size is not None:
                raise InvalidArgument("ASTRA's vectors give the pixel size already")
            if self._counts and self._counts != size[:2]:
                raise InvalidArgument(
                    f"ASTRA's geometry has {self._counts[0]} columns and {self._counts[1]} rows, "
                    f"but the views have {size[0]} and {size[1]}"
                )
            return Grid._of(self._frame.detector(size))
        if pixel_size is not None:
            if own is not None and _is_displaced(own):
                raise InvalidArgument(
                    f"pixel_size would centre a detector whose origin is {own.origin[:2]}; "
                    "leave it out, or pass np.asarray(projections)"
                )
            pitch = per_axis(pixel_size, 2, "pixel_size", 1)
            return Grid._of(_core.Grid.centred(size, pitch))
        if own is None:
            raise InvalidArgument("give pixel_size, since plain arrays have none")
        return own

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Geometry]:
        return (self[view] for view in range(len(self)))

    def __getitem__(self, views: Any) -> Geometry:
        return self._with_views(np.atleast_2d(self._rows[views]))

    def __repr__(self) -> str:
        return f"<Geometry of {len(self)} views>"


def _is_displaced(detector: Grid) -> bool:
    """An origin of 0 is what images have whose origin nobody set."""
    origin, centred = detector.origin[:2], Grid.centered(detector.size, detector.spacing).origin[:2]
    return any(origin) and not np.allclose(origin, centred, 0, min(detector.spacing[:2]) / 1000)


def _for_each_view(values: ArrayLike, shape: tuple[int, ...], name: str) -> Array:
    given = np.asarray(values, float)
    if given.shape not in (shape, shape[1:]):
        raise InvalidArgument(
            f"{name} must have the shape {shape[1:]} or {shape}, not {given.shape}"
        )
    return given
