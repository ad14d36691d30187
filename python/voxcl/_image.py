"""Arrays that know where their voxels lie."""

from __future__ import annotations

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Array, PerAxis
from ._errors import InvalidArgument
from ._grid import Grid, HasGrid
from ._toolkits import from_toolkit

# These work voxel by voxel, but NumPy returns plain arrays from them.
_VOXELWISE = {np.where, np.round, np.around, np.copy}


class Image(np.ndarray[Any, Any], HasGrid):
    """A NumPy array with a `grid`. Results are these, if their geometry is known.

    `Image(array, spacing=...)` does not copy an array. An image keeps what is not given of its own
    geometry. With `field=True`, the last axis holds a displacement. Arithmetic, `np.where`, `copy`
    and `astype` keep the first operand's grid. Indexing, reshaping and transposing drop it.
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
        pixels, own = _pixels_and_grid(array)
        if grid is None and own is not None:
            grid = Grid(
                own.size,
                own.spacing if spacing is None else spacing,
                own.origin if origin is None else origin,
                own.direction if direction is None else direction,
            )
        elif grid is None:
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

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, Image) and (grid := source.grid):
            # A view keeps the grid only while it keeps the layout. A copy has a layout of its own.
            self._placement = (grid, source.shape, (self if self.base is None else source).strides)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        plain = np.asarray(array)
        if (grid := self.grid) and plain.shape == self.shape:
            return placed(plain, grid)
        return plain[()] if plain.ndim == 0 else plain

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        result = super().__array_function__(function, types, args, kwargs)
        keeps = function in _VOXELWISE and type(result) is np.ndarray
        return self.__array_wrap__(result) if keeps else result

    def round(self, decimals: Any = 0, out: Any = None) -> Any:
        rounded = np.asarray(self).round(decimals, out)
        return self.__array_wrap__(rounded) if out is None else out

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]

    def __reduce__(self) -> tuple[Any, ...]:
        if self.grid is None:
            return np.asarray, (np.asarray(self),)
        return placed, (np.asarray(self), self.grid)


def _pixels_and_grid(image: Any) -> tuple[Array, Grid | None]:
    if foreign := from_toolkit(image):
        return foreign.pixels.copy(), foreign.grid  # The view would not keep its image alive.
    grid = getattr(image, "grid", None)
    return unmasked(image), grid if isinstance(grid, Grid) else None


def placed(pixels: Array, grid: Grid) -> Image:
    image = pixels.view(Image)
    image._placement = (grid, pixels.shape, pixels.strides)
    return image


def unmasked(array: ArrayLike) -> Array:
    """NumPy's own conversion would bring the masked values back."""
    if isinstance(array, str | os.PathLike):
        raise TypeError(f"voxcl reads no image files; load {array} with SimpleITK or NumPy")
    if type(array) is not np.ndarray and np.ma.is_masked(array):
        raise TypeError("masked arrays are not taken; fill them with NaN, or pass the mask")
    return np.asarray(array)
