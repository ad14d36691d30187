"""Linear warping of random voxels by a smooth field, beside PyTorch's grid_sample and ITK."""

import numpy as np
from demons import waves
from library import Voxcl
from rotation import SHAPES

from measure import Array, Run, installed, median_seconds, report

WORKLOADS = SHAPES
TOLERANCE = 1e-3


def smooth_field(shape: tuple[int, ...]) -> Array:
    """Up to 6 voxels along each axis. Every point stays inside, where all tools agree."""
    indices = np.ogrid[tuple(slice(length) for length in shape)][::-1]
    components = [
        np.clip(waves(shape, shift) / 50, -index, index.max() - index).astype(np.float32)
        for shift, index in zip((0, 9, 25), indices, strict=True)
    ]
    return np.stack(components, axis=-1)


def run_torch(volume: Array, field: Array, repeats: int) -> Run:
    """Turning the field into grid_sample's coordinates is not timed."""
    import torch

    grid = torch.from_numpy(field).cuda()
    for axis, length in enumerate(volume.shape[::-1]):
        index = torch.arange(length, device=grid.device).reshape(-1, *[1] * axis)
        grid[..., axis] = 2 * (grid[..., axis] + index) / (length - 1) - 1
    on_device, host_grid = torch.from_numpy(volume).cuda(), grid.cpu()

    def sample(image: torch.Tensor, at: torch.Tensor) -> torch.Tensor:
        warped = torch.nn.functional.grid_sample(image[None, None], at[None], align_corners=True)
        torch.cuda.synchronize()
        return warped[0, 0]

    def host() -> torch.Tensor:
        return sample(torch.from_numpy(volume).cuda(), host_grid.cuda()).cpu()

    seconds = {
        "resident": median_seconds(repeats, lambda: sample(on_device, grid)),
        "host": median_seconds(repeats, host),
    }
    return Run("grid_sample", host().numpy(), seconds)


def run_itk(volume: Array, field: Array, repeats: int) -> Run:
    import SimpleITK as sitk

    image = sitk.GetImageFromArray(volume)
    displacements = sitk.GetImageFromArray(field.astype(np.float64), isVector=True)
    warper = sitk.WarpImageFilter()
    warper.SetOutputParameteresFromImage(image)
    seconds = {"host": median_seconds(repeats, lambda: warper.Execute(image, displacements))}
    return Run("SimpleITK", sitk.GetArrayFromImage(warper.Execute(image, displacements)), seconds)


def run(voxcl: Voxcl, name: str, with_peers: bool) -> bool:
    shape = WORKLOADS[name]
    volume = np.random.default_rng(1).integers(1000, 5000, shape, np.uint16).astype(np.float32)
    field = smooth_field(shape)
    ours = voxcl.warp(volume, field)
    peers = []
    if with_peers and voxcl.is_gpu and installed("torch"):
        peers.append((run_torch(volume, field, voxcl.repeats), TOLERANCE))
    if with_peers and not voxcl.is_gpu and installed("SimpleITK"):
        peers.append((run_itk(volume, field, voxcl.repeats), TOLERANCE))
    return report(f"Warp {name}", ours, peers)
