"""Arrays that know where their voxels lie."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Array, PerAxis
from ._errors import InvalidArgument
from ._grid import Grid


class Image(np.ndarray[Any, Any]):
    """A NumPy array with a `grid`. Results are these, if their geometry is known.

    `Image(array, spacing=...)` does not copy. With `field=True`, the last axis holds a
    displacement. Arithmetic, `copy` and `astype` keep the grid. Indexing, reshaping and transposing
    drop it.
    """

    _placement: tuple[Grid, tuple[int, ...], tuple[int, ...]] | None = None

    def __new__(
        cls,
        array: ArrayLike,
        spacing: PerAxis | None = None,
        origin: PerAxis | None = None,
        direction: ArrayLike | None = None,
        *,
        grid: Grid | None = None,
        field: bool = False,
    ) -> Image:
        pixels = unmasked(array)
        if grid is None:
            shape = pixels.shape[:-1] if field else pixels.shape
            grid = Grid(shape[::-1], spacing, origin, direction)
        elif not (spacing is None and origin is None and direction is None):
            raise InvalidArgument("give a grid, or spacing, origin and direction, not both")
        if pixels.shape not in (grid.shape, (*grid.shape, grid.dimension)):
            raise InvalidArgument(f"an array of shape {pixels.shape} does not lie on {grid}")
        return placed(pixels, grid)

    @property
    def grid(self) -> Grid | None:
        """None once the array is rearranged."""
        if self._placement is None or self._placement[1:] != (self.shape, self.strides):
            return None
        return self._placement[0]

    def _known_grid(self) -> Grid:
        if self.grid is None:
            raise AttributeError("this array was rearranged, and has lost its grid")
        return self.grid

    @property
    def spacing(self) -> tuple[float, ...]:
        return self._known_grid().spacing

    @property
    def origin(self) -> tuple[float, ...]:
        return self._known_grid().origin

    @property
    def direction(self) -> tuple[float, ...]:
        return self._known_grid().direction

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, Image) and (grid := source.grid):
            # A view keeps the grid only while it keeps the layout. A copy has a layout of its own.
            self._placement = (grid, source.shape, (self if self.base is None else source).strides)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        plain = np.asarray(array)
        if (grid := self.grid) and plain.shape == self.shape:
            return placed(plain, grid)
        return plain[()] if plain.ndim == 0 else plain

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]

    def __reduce__(self) -> tuple[Any, ...]:
        if self.grid is None:
            return np.asarray, (np.asarray(self),)
        return placed, (np.asarray(self), self.grid)


def placed(pixels: Array, grid: Grid) -> Image:
    image = pixels.view(Image)
    image._placement = (grid, pixels.shape, pixels.strides)
    return image


def unmasked(array: ArrayLike) -> Array:
    """NumPy's own conversion would bring the masked values back."""
    if type(array) is not np.ndarray and np.ma.is_masked(array):
        raise TypeError("masked arrays are not taken; fill them with NaN, or pass the mask")
    return np.asarray(array)
