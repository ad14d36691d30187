"""Other tools' FDK on the benchmark's scans, with results in voxcl's axes and units."""

import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from fdk_workloads import SDD, SID, Workload

from measure import Array, Run, median_seconds


def centred_origin(shape: tuple[int, ...], spacing: float) -> list[float]:
    return [spacing * (1 - length) / 2 for length in reversed(shape)]


def astra_fdk(work: Workload) -> Callable[[Any, Any], Any]:
    """ASTRA stores views by detector row, and turns about its z axis."""
    import astra
    import cupy

    _, rows, columns = work.stack
    depth, height, width = work.volume
    scan = astra.create_proj_geom(
        "cone", work.pixel, work.pixel, rows, columns, np.radians(work.angles), SID, SDD - SID
    )
    extent = [sign * n * work.voxel / 2 for n in (width, depth, height) for sign in (-1, 1)]
    grid = astra.create_vol_geom(depth, width, height, *extent)

    def reconstruct(sinogram: Any, volume: Any) -> Any:
        config = astra.astra_dict("FDK_CUDA")
        config["ProjectionDataId"] = astra.data3d.link("-sino", scan, sinogram)
        config["ReconstructionDataId"] = astra.data3d.link("-vol", grid, volume)
        algorithm = astra.algorithm.create(config)
        astra.algorithm.run(algorithm)
        cupy.cuda.Device().synchronize()
        astra.algorithm.delete(algorithm)
        astra.data3d.delete([config["ProjectionDataId"], config["ReconstructionDataId"]])
        return volume

    return reconstruct


def run_astra(work: Workload, stack: Array, repeats: int) -> Run:
    import cupy

    reconstruct = astra_fdk(work)
    depth, height, width = work.volume
    shape = (height, depth, width)
    on_device = cupy.ascontiguousarray(cupy.asarray(stack).transpose(1, 0, 2))
    sinogram, volume = on_device.get(), cupy.zeros(shape, cupy.float32)
    seconds = {"resident": median_seconds(repeats, lambda: reconstruct(on_device, volume))}
    seconds["host"] = median_seconds(
        repeats, lambda: reconstruct(sinogram, np.zeros(shape, np.float32))
    )
    # A sinogram on the device is filtered in place, so only the host's still gives the volume.
    result = reconstruct(sinogram, np.zeros(shape, np.float32))
    return Run("ASTRA", result.transpose(1, 0, 2)[::-1], seconds)


def run_rtk(work: Workload, stack: Array) -> Run:
    import itk

    projections = itk.image_from_array(stack)
    projections.SetSpacing([work.pixel] * 3)
    projections.SetOrigin(centred_origin(work.stack, work.pixel))
    geometry = itk.RTK.ThreeDCircularProjectionGeometry.New()
    for angle in work.angles:
        geometry.AddProjection(SID, SDD, float(angle))
    volume = itk.image_from_array(np.zeros(work.volume, np.float32))
    volume.SetSpacing([work.voxel] * 3)
    volume.SetOrigin(centred_origin(work.volume, work.voxel))
    fdk = itk.RTK.FDKConeBeamReconstructionFilter.New()
    fdk.SetInput(0, volume)
    fdk.SetInput(1, projections)
    fdk.SetGeometry(geometry)
    seconds = median_seconds(1, fdk.Update, warm_up=False)
    return Run("RTK", itk.array_from_image(fdk.GetOutput()), {"host": seconds})


def read_volume(path: Path, shape: tuple[int, int, int]) -> Array:
    """The float32 pixels at the end of an uncompressed .mha file."""
    return np.frombuffer(path.read_bytes()[-4 * int(np.prod(shape)) :], np.float32).reshape(shape)


def write_plastimatch_view(stem: Path, view: Array, pixel: float, degrees: float) -> None:
    rows, columns = view.shape
    stem.with_suffix(".pfm").write_bytes(f"Pf\n{columns} {rows}\n-1\n".encode() + view.tobytes())
    sine, cosine = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    centre = [(columns - 1) / 2, (rows - 1) / 2]
    to_pixels = [cosine / pixel, 0, -sine / pixel, 0, 0, 1 / pixel, 0, 0]
    to_depth = [-sine / SDD, 0, -cosine / SDD, SID / SDD]
    numbers = [*centre, *to_pixels, *to_depth, SID, SDD, sine, 0, cosine]
    stem.with_suffix(".txt").write_text("\n".join(f"{number:.12g}" for number in numbers))


def run_plastimatch(work: Workload, stack: Array, folder: Path, like: Array) -> Run:
    """plastimatch writes its own Hounsfield scale, which is fitted to `like`."""
    for index, angle in enumerate(work.angles):
        write_plastimatch_view(folder / f"view{index:04}", stack[index], work.pixel, angle)
    size = " ".join(str(n) for n in reversed(work.volume))
    extent = " ".join(str(n * work.voxel) for n in reversed(work.volume))
    output = folder / "plastimatch.mha"
    command = ["plastimatch", "fdk", "-I", str(folder), "-O", str(output), "-r", size, "-z", extent]
    seconds = median_seconds(1, lambda: subprocess.run(command, check=True, capture_output=True))
    volume = read_volume(output, work.volume)
    fit = np.polyfit(volume.ravel()[::97], like.ravel()[::97], 1)
    return Run("plastimatch", np.polyval(fit, volume), {"files": seconds})
