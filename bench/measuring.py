"""Statistics, histograms and medians of random voxels, beside CuPy and ITK."""

from collections.abc import Callable
from typing import Any

import numpy as np
from library import Voxcl

from measure import Array, Run, installed, median_seconds, report

SHAPES = {
    "frame": (1, 1000, 1300),
    "4096": (1, 4096, 4096),
    "odd": (97, 331, 413),
    "250": (250,) * 3,
    "512": (512,) * 3,
}
OPERATIONS = ["stats", "histogram", "median1", "median2", "median4"]
WORKLOADS = {
    f"{operation}-{name}-{pixel}": (operation, shape, pixel)
    for operation in OPERATIONS
    for name, shape in SHAPES.items()
    for pixel in ("float32", "uint16", "uint8")
}
BINS, HIGHEST = 256, 256
# CuPy sums float32 in float32.
TOLERANCE = 1e-4


def run_cupy(operation: str, volume: Array, repeats: int) -> Run:
    import cupy
    from cupyx.scipy.ndimage import median_filter

    def work(image: Any) -> Any:
        if operation == "stats":
            result = cupy.stack([image.sum(), image.min(), image.max(), image.std()]).get()
        elif operation == "histogram":
            result = cupy.histogram(image, BINS, (0, HIGHEST))[0].get()
        else:
            result = median_filter(image, 2 * int(operation[-1]) + 1, mode="nearest")
        cupy.cuda.Device().synchronize()
        return result

    def host() -> Array:
        result: Array = cupy.asnumpy(work(cupy.asarray(volume.squeeze())))
        return result

    on_device = cupy.asarray(volume.squeeze())
    seconds = {
        "resident": median_seconds(repeats, lambda: work(on_device)),
        "host": median_seconds(repeats, host),
    }
    return Run("CuPy", host(), seconds)


def run_torch(volume: Array, repeats: int) -> Run:
    """CuPy's std takes a slow path, so this is the peer to beat."""
    import torch

    on_device = torch.from_numpy(volume).cuda()

    def work() -> Array:
        deviation, mean = torch.std_mean(on_device, correction=0)
        results = torch.stack([mean * volume.size, *torch.aminmax(on_device), deviation])
        values: Array = results.cpu().numpy()
        return values

    return Run("PyTorch", work(), {"resident": median_seconds(repeats, work)})


def run_on_cpu(operation: str, volume: Array, repeats: int) -> Run:
    import SimpleITK as sitk

    image = sitk.GetImageFromArray(volume.squeeze())
    statistics = sitk.StatisticsImageFilter()

    def summarise() -> Array:
        statistics.Execute(image)
        extremes = (statistics.GetMinimum(), statistics.GetMaximum())
        return np.array([statistics.GetSum(), *extremes, statistics.GetSigma()])

    work: Callable[[], Any] = {
        "stats": summarise,
        "histogram": lambda: np.histogram(volume, BINS, (0, HIGHEST))[0],
    }.get(operation, lambda: sitk.Median(image, [int(operation[-1])] * image.GetDimension()))
    result = work()
    return Run(
        "NumPy" if operation == "histogram" else "SimpleITK",
        sitk.GetArrayFromImage(result) if isinstance(result, sitk.Image) else result,
        {"host": median_seconds(repeats, work, warm_up=False)},
    )


def run(voxcl: Voxcl, name: str, with_peers: bool) -> bool:
    operation, shape, pixel = WORKLOADS[name]
    volume = (np.random.default_rng(1).random(shape, np.float32) * HIGHEST).astype(pixel)
    if operation == "stats":
        ours = voxcl.statistics(volume)
    elif operation == "histogram":
        ours = voxcl.histogram(volume, BINS, HIGHEST)
    else:
        ours = voxcl.median(volume, int(operation[-1]))
        ours.result = ours.result.squeeze()
    peers = []
    if with_peers and installed("cupy" if voxcl.is_gpu else "SimpleITK"):
        peers.append((run_cupy if voxcl.is_gpu else run_on_cpu)(operation, volume, voxcl.repeats))
    if (
        with_peers
        and voxcl.is_gpu
        and (operation, pixel) == ("stats", "float32")
        and installed("torch")
    ):
        peers.append(run_torch(volume, voxcl.repeats))
    if operation == "stats":
        # Otherwise the sum would hide the other three.
        for each in (ours, *peers):
            each.result[0] /= volume.size
    return report(name, ours, [(peer, TOLERANCE if operation == "stats" else 0) for peer in peers])
