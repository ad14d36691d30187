"""Other libraries' images. None of those libraries is imported unless its image comes in."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ._arguments import Array
from ._grid import Grid


def is_pyopencl(image: object) -> bool:
    module = sys.modules.get("pyopencl.array")
    return module is not None and isinstance(image, module.Array)


class Foreign(NamedTuple):
    """A toolkit's image, and how to make another of its kind."""

    pixels: Array
    grid: Grid
    rebuild: Callable[[Array, Grid], Any]


def from_toolkit(image: object) -> Foreign | None:
    simpleitk = sys.modules.get("SimpleITK")
    if simpleitk is not None and isinstance(image, simpleitk.Image):
        return Foreign(*_from_simpleitk(image), _to_simpleitk)
    return Foreign(*_from_itk(image), _to_itk) if hasattr(image, "GetBufferedRegion") else None


def _from_simpleitk(image: Any) -> tuple[Array, Grid]:
    grid = Grid(image.GetSize(), image.GetSpacing(), image.GetOrigin(), image.GetDirection())
    return sys.modules["SimpleITK"].GetArrayViewFromImage(image), grid


def _to_simpleitk(pixels: Array, grid: Grid) -> Any:
    image = sys.modules["SimpleITK"].GetImageFromArray(pixels, pixels.ndim > grid.dimension)
    image.SetSpacing(grid.spacing)
    image.SetOrigin(grid.origin)
    image.SetDirection(grid.direction)
    return image


def _from_itk(image: Any) -> tuple[Array, Grid]:
    itk = sys.modules["itk"]
    pixels = np.asarray(itk.array_view_from_image(image))  # This updates the image's pipeline.
    # After a crop, ITK's first voxel need not have the index 0.
    region = image.GetBufferedRegion()
    origin = tuple(image.TransformIndexToPhysicalPoint(region.GetIndex()))
    direction = itk.array_from_matrix(image.GetDirection())
    return pixels, Grid(tuple(region.GetSize()), tuple(image.GetSpacing()), origin, direction)


def _to_itk(pixels: Array, grid: Grid) -> Any:
    itk = sys.modules["itk"]
    image = itk.image_from_array(pixels, is_vector=pixels.ndim > grid.dimension)
    image.SetSpacing(grid.spacing)
    image.SetOrigin(grid.origin)
    image.SetDirection(itk.matrix_from_array(np.reshape(grid.direction, (grid.dimension, -1))))
    return image
