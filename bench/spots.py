"""Shifts of a square grid of spots in a uint16 frame, beside vectorised CuPy and NumPy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from library import Voxcl

from measure import Array, Run, installed, median_seconds, report

# Spots along a side, and pixels along a box.
WORKLOADS = {"60x16": (60, 16), "12x23": (12, 23), "200x9": (200, 9), "8x150": (8, 150)}
FRAMES = 2000
TOLERANCE = 1e-4

Shifts = Callable[[Any], Any]
Form = Callable[[Any, int, int], Shifts]


def make_frame(spots: int, box: int) -> Array:
    random = np.random.default_rng(1)
    offsets = np.arange(box) - (box - 1) / 2
    dx, dy = random.uniform(-box / 8, box / 8, (2, spots, 1, spots, 1))
    squares = (offsets - dx) ** 2 + (offsets[:, None, None] - dy) ** 2
    light = 20 + 3000 * np.exp(-squares / (box / 6) ** 2)
    frame: Array = random.poisson(light).astype(np.uint16).reshape(spots * box, -1)
    return frame


def gathering(xp: Any, spots: int, box: int) -> Shifts:
    """Takes boxes at any whole pixels, which is still less than voxcl does."""
    lines = xp.arange(spots * box).reshape(spots, box)
    index = (lines[:, None, :, None] * spots * box + lines[None, :, None, :]).reshape(-1, box**2)
    y, x = xp.indices((box, box)).reshape(2, -1) - (box - 1) / 2
    weights = xp.stack([x, y, xp.ones_like(x)], axis=1).astype(xp.float32)

    def shifts(frame: Any) -> Any:
        sums = frame.take(index).astype(xp.float32) @ weights
        return sums[:, :2] / sums[:, 2:]

    return shifts


def tiling(xp: Any, spots: int, box: int) -> Shifts:
    """Takes only boxes that tile the frame, which makes the sums two matrix products."""
    offsets = (xp.arange(box) - (box - 1) / 2).astype(xp.float32)
    weights = xp.stack([xp.ones_like(offsets), offsets])

    def shifts(frame: Any) -> Any:
        rows = frame.astype(xp.float32).reshape(spots, box, spots * box)
        columns = (weights @ rows).reshape(spots, 2, spots, box)
        flux, y = columns.sum(axis=3).transpose(1, 0, 2)
        return xp.stack([columns[:, 0] @ offsets / flux, y / flux], axis=-1).reshape(-1, 2)

    return shifts


def run_cupy(frame: Array, form: Form, spots: int, box: int) -> Run:
    import cupy
    import cupyx

    pinned = cupyx.empty_like_pinned(frame)
    pinned[:] = frame
    on_device, shifts = cupy.asarray(frame), form(cupy, spots, box)

    def from_host(source: Array) -> Any:
        on_device.set(source)
        return shifts(on_device).get()

    seconds = {
        "resident": median_seconds(FRAMES, lambda: shifts(on_device).get()),
        "pinned": median_seconds(FRAMES, lambda: from_host(pinned)),
        "host": median_seconds(FRAMES, lambda: from_host(frame)),
    }
    return Run(f"CuPy {form.__name__}", from_host(frame), seconds)


def run_numpy(frame: Array, form: Form, spots: int, box: int) -> Run:
    shifts = form(np, spots, box)
    seconds = {"host": median_seconds(FRAMES, lambda: shifts(frame))}
    return Run(f"NumPy {form.__name__}", shifts(frame), seconds)


def run(voxcl: Voxcl, name: str, with_peers: bool) -> bool:
    spots, box = WORKLOADS[name]
    frame = make_frame(spots, box)
    ours = voxcl.centroids(frame, box, FRAMES)
    peers = []
    if with_peers and (not voxcl.is_gpu or installed("cupy")):
        run_peer = run_cupy if voxcl.is_gpu else run_numpy
        peers = [(run_peer(frame, form, spots, box), TOLERANCE) for form in (gathering, tiling)]
    return report(f"Spots {name}", ours, peers)
