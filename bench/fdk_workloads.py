"""The scans that the FDK benchmark reconstructs."""

from dataclasses import dataclass

import numpy as np

from measure import Array

SID, SDD = 1000.0, 1500.0
PHANTOM_RADIUS = 100.0


@dataclass(frozen=True)
class Workload:
    stack: tuple[int, int, int]  # views, v, u
    pixel: float
    volume: tuple[int, int, int]  # z, y (the rotation axis), x
    voxel: float

    @property
    def angles(self) -> Array:
        return np.arange(self.stack[0]) * (360 / self.stack[0])


WORKLOADS = {
    "XS": Workload((97, 131, 149), 2.7, (75, 83, 91), 2.9),
    "S": Workload((180, 256, 256), 1.552, (256, 256, 256), 1.0),
    "odd": Workload((601, 583, 777), 0.51, (431, 373, 419), 0.57),
    "coarse": Workload((720, 768, 1024), 0.388, (256, 192, 256), 1.0),
    "M": Workload((720, 768, 1024), 0.388, (512, 384, 512), 0.5),
    "L": Workload((1440, 1024, 1024), 0.388, (1024, 1024, 1024), 0.25),
}


def cubic(side: int, views: int) -> Workload:
    """A square detector that covers a cube of 256 mm."""
    return Workload((views, side, side), 397 / side, (side,) * 3, 256 / side)
