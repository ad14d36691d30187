"""A demons iteration, beside the same step under torch.compile and beside ITK."""

from typing import Any

import numpy as np
from library import VARIANTS, Voxcl

from measure import Array, Run, installed, median_seconds, report

SHAPES = {"odd": (91, 173, 211), "128": (128,) * 3, "256": (256,) * 3, "512": (512,) * 3}
WORKLOADS = {
    f"{name}-{variant}": (shape, variant) for name, shape in SHAPES.items() for variant in VARIANTS
}
# Whole runs are timed, with their set-up, and divided by their iterations.
GPU_ITERATIONS, CPU_ITERATIONS = 50, 10
# ITK's discrete Gaussian for a sigma of 1, centre first.
GAUSSIAN = (0.474559, 0.211838, 0.050882)
TOLERANCE = 1e-3


def waves(shape: tuple[int, ...], shift: float) -> Array:
    """A smooth pattern with gradients everywhere, so that every voxel has work."""
    z, y, x = (axis.astype(np.float32) for axis in np.ogrid[tuple(slice(n) for n in shape)])
    along_x = np.sin((x + shift * np.sin(y / 23)) / 7)
    along_y = np.sin((y + shift * np.cos(z / 19)) / 9)
    along_z = np.sin((z + shift * np.sin(x / 29)) / 8)
    return np.asarray(100 * (along_x + along_y + along_z), np.float32)


def torch_smooth(field: Any) -> Any:
    import torch

    for axis in (3, 2, 1):
        index = torch.arange(field.shape[axis], device=field.device)
        field = sum(
            GAUSSIAN[abs(step)] * field.index_select(axis, (index + step).clamp(0, len(index) - 1))
            for step in range(-2, 3)
        )
    return field


def torch_step(field: Any, fixed: Any, moving: Any, gradient: Any) -> Any:
    """Fields are indexed component (x, y, z), then z, y, x."""
    import torch

    field = torch_smooth(field)
    indices = torch.meshgrid(
        *(torch.arange(n, device=fixed.device) for n in fixed.shape), indexing="ij"
    )
    sizes = fixed.shape[::-1]
    points = [indices[2 - axis] + field[axis] for axis in range(3)]
    inside = torch.stack([(p >= -0.5) & (p < n - 0.5) for p, n in zip(points, sizes, strict=True)])
    grid = torch.stack([2 * p / (n - 1) - 1 for p, n in zip(points, sizes, strict=True)], dim=-1)
    warped = torch.nn.functional.grid_sample(
        moving[None, None], grid[None], padding_mode="border", align_corners=True
    )
    difference = fixed - warped[0, 0]
    denominator = (gradient * gradient).sum(0) + difference * difference
    pushes = inside.all(0) & (difference.abs() >= 1e-3) & (denominator >= 1e-9)
    return field + torch.where(pushes, difference / denominator, 0) * gradient


def run_torch(fixed: Array, moving: Array, repeats: int) -> Run:
    import torch

    step = torch.compile(torch_step, dynamic=False)
    on_device = [torch.from_numpy(image).cuda() for image in (fixed, moving)]
    gradient = torch.stack(torch.gradient(on_device[0])[::-1])
    gradient[0, :, :, [0, -1]] = gradient[1, :, [0, -1]] = gradient[2, [0, -1]] = 0

    def register() -> Any:
        field = torch.zeros_like(gradient)
        for _ in range(GPU_ITERATIONS):
            field = step(field, *on_device, gradient)
        torch.cuda.synchronize()
        return field

    seconds = {"resident": median_seconds(repeats, register)}
    return Run("torch.compile", register().permute(1, 2, 3, 0).cpu().numpy(), seconds)


def run_itk(fixed: Array, moving: Array, variant: str, repeats: int) -> Run:
    import SimpleITK as sitk

    demons = {
        "classic": sitk.DemonsRegistrationFilter,
        "symmetric": sitk.FastSymmetricForcesDemonsRegistrationFilter,
        "diffeomorphic": sitk.DiffeomorphicDemonsRegistrationFilter,
    }[variant]()
    demons.SetNumberOfIterations(CPU_ITERATIONS)
    demons.SetMaximumRMSError(0)
    images = [sitk.GetImageFromArray(image) for image in (fixed, moving)]
    seconds = {"host": median_seconds(repeats, lambda: demons.Execute(*images))}
    return Run("SimpleITK", sitk.GetArrayFromImage(demons.Execute(*images)), seconds)


def run(voxcl: Voxcl, name: str, with_peers: bool) -> bool:
    shape, variant = WORKLOADS[name]
    fixed, moving = waves(shape, 0), waves(shape, 3)
    iterations = GPU_ITERATIONS if voxcl.is_gpu else CPU_ITERATIONS
    ours = voxcl.demons(fixed, moving, iterations, variant)
    peers = []
    if with_peers and voxcl.is_gpu and variant == "classic" and installed("torch"):
        peers.append((run_torch(fixed, moving, voxcl.repeats), TOLERANCE))
    if with_peers and not voxcl.is_gpu and installed("SimpleITK"):
        peers.append((run_itk(fixed, moving, variant, voxcl.repeats), TOLERANCE))
    return report(f"Demons {name}", ours, peers, per=iterations)
