"""The command line from files to a file, and its start-up.

The peer is SimpleITK, which reads, works and writes in this process, and so pays no start-up.
"""

import copy
import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from demons import waves
from fdk import call
from library import Voxcl
from rotation import DEGREES, inverse_turn
from warp import smooth_field

from measure import Array, Run, median_seconds, report

SHAPES = {
    "24": (24,) * 3,
    "slice": (1, 2017, 1933),
    "116": (116,) * 3,
    "250": (250,) * 3,
    "odd": (129, 517, 333),
}
FORMATS = ("mha", "nii.gz")
COMMANDS = {
    "rotate": "rotate {a} --angles {angles} -o {out}",
    "warp": "warp {a} --field u.mha -o {out}",
    "median": "median {a} --radius 1 -o {out}",
    "stats": "stats {a} --json",
    "demons": "demons --fixed {a} --moving {b} --iterations 10 -o {out}",
}
STARTED = {
    **COMMANDS,
    "register": "register --fixed {a} --moving {b} -o {out}",
    "fdk": "fdk -p . -r {a} --sid 400 --sdd 600 --pixel-size 2 --nolineint --size 24 -o {out}",
}
STATISTICS = ("mean", "std", "min", "max")
# ITK truncates integers where voxcl rounds them, and demons may differ at the image's edge.
TOLERANCE = 1e-2


def write_inputs(folder: Path, shape: tuple[int, ...], extension: str) -> dict[str, str]:
    """Returns the words that fill a command."""
    import SimpleITK as sitk

    noise = np.random.default_rng(1).integers(0, 20, shape)
    names = {name: f"{name}.{extension}" for name in ("a", "b", "out")}
    for name, shift in (("a", 0), ("b", 1)):
        pixels = (1000 + waves(shape, shift) + noise).astype(np.uint16)
        sitk.WriteImage(sitk.GetImageFromArray(pixels.squeeze()), folder / names[name])
    field = smooth_field(shape)[0, ..., :2] if shape[0] == 1 else smooth_field(shape)
    sitk.WriteImage(sitk.GetImageFromArray(field, isVector=True), folder / "u.mha")
    angles = DEGREES[2:] if shape[0] == 1 else DEGREES
    return {**names, "angles": ",".join(map(str, angles))}


def itk_rotate(image: Any) -> Any:
    import SimpleITK as sitk

    centre = [(length - 1) / 2 for length in image.GetSize()]
    if image.GetDimension() == 2:
        return sitk.Resample(image, sitk.Euler2DTransform(centre, -np.radians(DEGREES[2])))
    matrix = inverse_turn().ravel().tolist()
    return sitk.Resample(image, sitk.AffineTransform(matrix, [0.0] * 3, centre))


def run_itk(operation: str, folder: Path, words: dict[str, str]) -> bytes:
    """Returns what the command would print."""
    import SimpleITK as sitk

    def warp(image: Any, field: Any) -> Any:
        return sitk.Warp(image, field, outputSize=image.GetSize())

    image = sitk.ReadImage(folder / words["a"])
    if operation == "stats":
        found = sitk.StatisticsImageFilter()
        found.Execute(image)
        values = (found.GetMean(), found.GetSigma(), found.GetMinimum(), found.GetMaximum())
        return json.dumps(dict(zip(STATISTICS, values, strict=True))).encode()
    if operation == "rotate":
        result = itk_rotate(image)
    elif operation == "warp":
        result = warp(image, sitk.ReadImage(folder / "u.mha"))
    elif operation == "median":
        result = sitk.Median(image)
    else:
        moving, demons = sitk.ReadImage(folder / words["b"]), sitk.DemonsRegistrationFilter()
        demons.SetMaximumRMSError(0)
        result = warp(moving, demons.Execute(image, moving))
    sitk.WriteImage(result, folder / words["out"])
    return b""


def interior(file: Path) -> Array:
    """ITK's warp fills the outer half voxel."""
    import SimpleITK as sitk

    pixels: Array = sitk.GetArrayFromImage(sitk.ReadImage(file))
    return pixels[(slice(8, -8),) * pixels.ndim]


def from_files(operation: str, shape: str, extension: str, voxcl: Voxcl, with_peers: bool) -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        words = write_inputs(folder, SHAPES[shape], extension)

        def timed(tool: str, work: Callable[[], bytes]) -> Run:
            printed = work()
            seconds = {"files": median_seconds(voxcl.repeats, work, warm_up=False)}
            if operation == "stats":
                return Run(
                    tool, np.array([json.loads(printed)[key] for key in STATISTICS]), seconds
                )
            return Run(tool, interior(folder / words["out"]), seconds)

        ours = timed("voxcl", partial(call, voxcl, folder, COMMANDS[operation].format(**words)))
        itk = partial(run_itk, operation, folder, words)
        peers = [(timed("SimpleITK", itk), TOLERANCE)] if with_peers else []
    return report(f"{operation} {shape} {extension}", ours, peers)


def start_up(operation: str, voxcl: Voxcl, _with_peers: bool) -> bool:
    """The first run has empty caches. `voxcl devices` stands for the driver's own start."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = STARTED[operation].format(**write_inputs(folder, SHAPES["24"], "mha"))
        caches = ("VOXCL_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")
        fresh = copy.copy(voxcl)
        fresh.environment = {**voxcl.environment, **{each: f"{name}/{each}" for each in caches}}
        work = partial(call, fresh, folder, command)
        seconds = {
            "first": median_seconds(1, work, warm_up=False),
            "again": median_seconds(voxcl.repeats, work, warm_up=False),
            "devices": median_seconds(voxcl.repeats, partial(call, fresh, folder, "devices")),
        }
    return report(f"Start of {operation}", Run("voxcl", np.empty(0), seconds), [])


WORKLOADS: dict[str, Callable[[Voxcl, bool], bool]] = {
    **{f"start-{operation}": partial(start_up, operation) for operation in STARTED},
    **{
        f"{operation}-{shape}-{extension}": partial(from_files, operation, shape, extension)
        for operation in COMMANDS
        for shape in SHAPES
        for extension in FORMATS
    },
}


def run(voxcl: Voxcl, name: str, with_peers: bool) -> bool:
    return WORKLOADS[name](voxcl, with_peers)
