"""Other libraries' images. None of those libraries is imported unless its image comes in."""

import sys
from typing import Any

import numpy as np

from ._arguments import Array
from ._grid import Grid


def is_pyopencl(image: object) -> bool:
    module = sys.modules.get("pyopencl.array")
    return module is not None and isinstance(image, module.Array)


def is_simpleitk(image: object) -> bool:
    module = sys.modules.get("SimpleITK")
    return module is not None and isinstance(image, module.Image)


def is_itk(image: object) -> bool:
    return hasattr(image, "GetBufferedRegion")


def from_simpleitk(image: Any) -> tuple[Array, Grid]:
    grid = Grid(image.GetSize(), image.GetSpacing(), image.GetOrigin(), image.GetDirection())
    return sys.modules["SimpleITK"].GetArrayViewFromImage(image), grid


def to_simpleitk(pixels: Array, grid: Grid) -> Any:
    image = sys.modules["SimpleITK"].GetImageFromArray(pixels, pixels.ndim > grid.dimension)
    image.SetSpacing(grid.spacing)
    image.SetOrigin(grid.origin)
    image.SetDirection(grid.direction)
    return image


def from_itk(image: Any) -> tuple[Array, Grid]:
    itk = sys.modules["itk"]
    pixels = np.asarray(itk.array_view_from_image(image))  # This updates the image's pipeline.
    # After a crop, ITK's first voxel need not have the index 0.
    region = image.GetBufferedRegion()
    origin = tuple(image.TransformIndexToPhysicalPoint(region.GetIndex()))
    direction = itk.array_from_matrix(image.GetDirection())
    return pixels, Grid(tuple(region.GetSize()), tuple(image.GetSpacing()), origin, direction)


def to_itk(pixels: Array, grid: Grid) -> Any:
    itk = sys.modules["itk"]
    image = itk.image_from_array(pixels, is_vector=pixels.ndim > grid.dimension)
    image.SetSpacing(grid.spacing)
    image.SetOrigin(grid.origin)
    image.SetDirection(itk.matrix_from_array(np.reshape(grid.direction, (grid.dimension, -1))))
    return image
