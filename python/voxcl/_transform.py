"""Affine maps as homogeneous matrices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import InvalidArgument


def _probe(transform: Any, dimension: int) -> NDArray[np.float64]:
    """SimpleITK's and ITK's linear transforms come in many classes, which all map points."""
    if not transform.IsLinear():
        raise InvalidArgument("the transform is not linear; turn it into a field, and use warp")
    corners = np.vstack([np.eye(dimension), np.zeros(dimension)]).tolist()
    moved = np.array([tuple(transform.TransformPoint(corner)) for corner in corners])
    moved[:-1] -= moved[-1]
    return moved.T


def to_affine(transform: Any, dimension: int) -> _core.Affine:
    if hasattr(transform, "grid") or hasattr(transform, "GetSpacing"):
        raise TypeError("an image is no transform; pass it as like=, or a field to warp")
    is_object = hasattr(transform, "TransformPoint")
    given = _probe(transform, dimension) if is_object else np.asarray(transform, float)
    side = dimension + 1
    if given.shape == (side, side) and np.allclose(given[-1], np.eye(side)[-1], atol=1e-9):
        given = given[:-1]
    if given.shape != (dimension, side):
        raise InvalidArgument(
            f"a {dimension}D transform is a {dimension} x {side} matrix, or that above a row of "
            f"zeros and a one; this has the shape {given.shape}"
        )
    matrix, offset = np.eye(3), np.zeros(3)
    matrix[:dimension, :dimension], offset[:dimension] = given[:, :-1], given[:, -1]
    return _core.Affine(matrix.ravel().tolist(), offset.tolist())


def to_matrix(affine: _core.Affine, dimension: int) -> NDArray[np.float64]:
    matrix = np.eye(dimension + 1)
    matrix[:-1, :-1] = np.reshape(affine.matrix, (3, 3))[:dimension, :dimension]
    matrix[:-1, -1] = affine.offset[:dimension]
    return matrix
