"""How time and the device's memory grow with ten times the voxels."""

from collections.abc import Callable

import numpy as np
from demons import waves
from fdk_workloads import SDD, SID, cubic
from library import Orbit, Voxcl
from rotation import DEGREES
from warp import smooth_field

from measure import Array, Run

VIEWS = 97
ITERATIONS = 10


def fdk(voxcl: Voxcl, volume: Array) -> Run:
    return voxcl.fdk(volume[:VIEWS], cubic(len(volume), VIEWS), Orbit(SID, SDD, arc=360))


def moved(volume: Array) -> Array:
    return np.roll(volume, 1, 2)


OPERATIONS: dict[str, Callable[[Voxcl, Array], Run]] = {
    "fdk": fdk,
    "register": lambda voxcl, volume: voxcl.register(volume, moved(volume)),
    "demons": lambda voxcl, volume: voxcl.demons(volume, moved(volume), ITERATIONS, "classic"),
    "rotate": lambda voxcl, volume: voxcl.rotate(volume, DEGREES, "linear"),
    "cubic": lambda voxcl, volume: voxcl.rotate(volume, DEGREES, "cubic"),
    "warp": lambda voxcl, volume: voxcl.warp(volume, smooth_field(volume.shape)),
    "median": lambda voxcl, volume: voxcl.median(volume, 1),
    "statistics": lambda voxcl, volume: voxcl.statistics(volume),
}
WORKLOADS = {f"{name}-{side}": (name, side) for name in OPERATIONS for side in (116, 250)}


def measure(voxcl: Voxcl, operation: str, side: int) -> dict[str, float]:
    voxcl.reopen()
    volume = waves((side,) * 3, 0).astype(np.float32)
    return OPERATIONS[operation](voxcl, volume).seconds | {"memory": voxcl.peak_memory()}


def run(voxcl: Voxcl, name: str, _with_peers: bool) -> bool:
    operation, side = WORKLOADS[name]
    larger = round(side * 10 ** (1 / 3))
    before, after = (measure(voxcl, operation, each) for each in (side, larger))
    growth = ", ".join(f"{what} {after[what] / amount:.1f}x" for what, amount in before.items())
    print(f"{operation} from {side} to {larger} a side: {growth}", flush=True)
    return True
