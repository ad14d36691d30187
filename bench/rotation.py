"""Rotation of random voxels, beside CuPy and ITK."""

from typing import Any

import numpy as np
from library import Voxcl

from measure import Array, Run, installed, median_seconds, report

SHAPES = {"odd": (97, 331, 413), "250": (250,) * 3, "512": (512,) * 3, "700": (700,) * 3}
KINDS = {
    "float32": ("float32", "linear"),
    "uint16": ("uint16", "linear"),
    "float32-cubic": ("float32", "cubic"),
    "uint16-cubic": ("uint16", "cubic"),
}
WORKLOADS = {
    f"{name}-{kind}": (shape, *how) for name, shape in SHAPES.items() for kind, how in KINDS.items()
}
DEGREES = (20.0, 30.0, 40.0)
# ITK truncates integers where voxcl rounds them.
TOLERANCE = 1e-3


def inverse_turn() -> Array:
    """Takes an output offset from the centre to the input's, in x, y, z."""
    turn = np.eye(3)
    for axis, angle in enumerate(np.radians(DEGREES)):
        a, b = (axis + 1) % 3, (axis + 2) % 3
        step = np.eye(3)
        step[[a, a, b, b], [a, b, a, b]] = (
            np.cos(angle),
            -np.sin(angle),
            np.sin(angle),
            np.cos(angle),
        )
        turn = step @ turn
    return turn.T


def run_cupy(volume: Array, cubic: bool, repeats: int) -> Run:
    import cupy
    from cupyx.scipy.ndimage import affine_transform

    matrix = inverse_turn()[::-1, ::-1]
    centre = (np.array(volume.shape) - 1) / 2
    affine = cupy.asarray(np.column_stack([matrix, centre - matrix @ centre]))
    order = 3 if cubic else 1
    on_device = cupy.asarray(volume)
    output = cupy.empty_like(on_device)

    def resident() -> None:
        affine_transform(on_device, affine, output=output, order=order)
        cupy.cuda.Device().synchronize()

    def host() -> Any:
        return affine_transform(cupy.asarray(volume), affine, order=order).get()

    seconds = {"resident": median_seconds(repeats, resident), "host": median_seconds(repeats, host)}
    return Run("CuPy", output.get(), seconds)


def run_itk(volume: Array, cubic: bool, repeats: int) -> Run:
    import SimpleITK as sitk

    image = sitk.GetImageFromArray(volume)
    centre = [(length - 1) / 2 for length in image.GetSize()]
    transform = sitk.AffineTransform(inverse_turn().ravel().tolist(), [0.0] * 3, centre)
    method = sitk.sitkBSpline if cubic else sitk.sitkLinear
    seconds = {"host": median_seconds(repeats, lambda: sitk.Resample(image, transform, method))}
    return Run(
        "SimpleITK", sitk.GetArrayFromImage(sitk.Resample(image, transform, method)), seconds
    )


def run(voxcl: Voxcl, name: str, with_peers: bool) -> bool:
    shape, dtype, interpolation = WORKLOADS[name]
    volume = np.random.default_rng(1).integers(1000, 5000, shape, np.uint16).astype(dtype)
    ours = voxcl.rotate(volume, DEGREES, interpolation)
    peers = []
    if with_peers and voxcl.is_gpu and installed("cupy"):
        peers.append((run_cupy(volume, interpolation == "cubic", voxcl.repeats), TOLERANCE))
        # CuPy fills the outer half voxel, where ITK and voxcl repeat the edge.
        ours.result[peers[0][0].result == 0] = 0
    if with_peers and not voxcl.is_gpu and installed("SimpleITK"):
        peers.append((run_itk(volume, interpolation == "cubic", voxcl.repeats), TOLERANCE))
    return report(f"Rotation {name}", ours, peers)
