"""What each call costs from Python, beside the same call from C++."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import voxcl as package
from fdk_workloads import SDD, SID, cubic
from library import Orbit, Voxcl

from measure import Array, Run, median_seconds, report

ANGLES = (20.0, 30.0, 40.0)
BOX = 16
ROUNDS = 7
ALLOWED_SHARE, ALLOWED_SECONDS = 0.05, 50e-6


@dataclass
class Pair:
    """`python` takes the inputs, and on the device an `out` if C++ is given one too."""

    cpp: Callable[[], Run]
    python: Callable[..., Any]
    inputs: tuple[Array, ...]
    takes_out: bool = False


def smooth(shape: tuple[int, ...], shift: float = 0) -> Array:
    waves = (
        np.sin((axis + shift) / (3 + at)) for at, axis in enumerate(np.indices(shape, sparse=True))
    )
    return np.asarray(100 + 30 * sum(waves), np.float32)


def fdk(voxcl: Voxcl, side: int) -> Pair:
    work = cubic(side, views=side)
    geometry = package.Geometry.circular(side, SID, SDD)
    stack = np.asarray(package.project(package.shepp_logan(), geometry, side, work.pixel))
    reconstruct = package.Fdk(
        geometry, pixel_size=work.pixel, size=side, spacing=work.voxel, device=voxcl.selector
    )
    return Pair(
        lambda: voxcl.fdk(stack, work, Orbit(SID, SDD, arc=360)),
        lambda views, out=None, **_: reconstruct(views, out=out),
        (stack,),
        takes_out=True,
    )


def centroids(voxcl: Voxcl, side: int) -> Pair:
    frame = smooth((side * BOX // 2,) * 2).astype(np.uint16)
    references = np.indices((side // 2,) * 2)[::-1].reshape(2, -1).T * BOX + (BOX - 1) / 2
    centroider = package.Centroider(references, (BOX - 1) / 2, device=voxcl.selector)
    return Pair(
        lambda: voxcl.centroids(frame, BOX, 0), lambda image, **_: centroider(image).shift, (frame,)
    )


def summary(image: Any, **more: Any) -> tuple[float, ...]:
    found = package.statistics(image, **more)
    return found.sum, found.min, found.max, found.std


def pairs(voxcl: Voxcl, side: int) -> dict[str, Callable[[], Pair]]:
    one, other = smooth((side,) * 3), smooth((side,) * 3, 1)
    field = np.stack([one / 50 - 2] * 3, -1)
    return {
        "fdk": lambda: fdk(voxcl, side),
        "register": lambda: Pair(
            lambda: voxcl.register(one, other),
            lambda *images, **more: package.register(*images, **more).field,
            (one, other),
        ),
        "demons": lambda: Pair(
            lambda: voxcl.demons(one, other, 10, "classic"), package.demons, (one, other)
        ),
        "rotate": lambda: Pair(
            lambda: voxcl.rotate(one, ANGLES, "linear"),
            lambda image, **more: package.rotate(image, ANGLES, **more),
            (one,),
            takes_out=True,
        ),
        "warp": lambda: Pair(
            lambda: voxcl.warp(one, field), package.warp, (one, field), takes_out=True
        ),
        "median": lambda: Pair(
            lambda: voxcl.median(one, 1), package.median, (one,), takes_out=True
        ),
        "statistics": lambda: Pair(lambda: voxcl.statistics(one), summary, (one,)),
        "centroids": lambda: centroids(voxcl, side),
    }


def time_python(voxcl: Voxcl, pair: Pair) -> Run:
    resident = [package.to_device(image, voxcl.selector) for image in pair.inputs]
    device = resident[0].device
    result = pair.python(*pair.inputs, device=device)
    more = {"out": package.to_device(result, device)} if pair.takes_out else {}

    def on_device() -> object:
        kept = pair.python(*resident, **more)
        device.finish()
        return kept

    seconds = {"resident": median_seconds(voxcl.repeats, on_device)}
    seconds["host"] = median_seconds(
        voxcl.repeats, lambda: pair.python(*pair.inputs, device=device)
    )
    return Run("Python", np.asarray(result), seconds)


def typical(runs: tuple[Run, ...], tool: str) -> Run:
    seconds = {
        mode: statistics.median(run.seconds[mode] for run in runs) for mode in ("resident", "host")
    }
    return Run(tool, runs[0].result, seconds)


def compare(voxcl: Voxcl, name: str, side: int) -> bool:
    """The two take turns, so that a busy machine slows both alike."""
    pair = pairs(voxcl, side)[name]()
    python, cpp = zip(*((time_python(voxcl, pair), pair.cpp()) for _ in range(ROUNDS)), strict=True)
    ours, theirs = typical(python, "Python"), typical(cpp, "C++")
    agrees = report(f"Python {name} {side}", ours, [(theirs, 1e-2 if name == "register" else 1e-4)])
    for mode, seconds in theirs.seconds.items():
        if (excess := ours.seconds[mode] - seconds * (1 + ALLOWED_SHARE) - ALLOWED_SECONDS) > 0:
            print(f"{name}, {mode}: {excess * 1e6:.0f} us over 5% and 50 us")
    return agrees
