"""Other kinds of scan beside voxcl's own plain one, with the same views and voxels."""

import numpy as np
from fdk_workloads import PHANTOM_RADIUS, SDD, SID, WORKLOADS
from library import Orbit, Voxcl

from measure import Run, report

# Each kind samples the phantom's edges differently, so block means are compared.
BLOCK = 8
TOLERANCE = 0.1
# Attenuation that uint16 counts can hold, and the I0 that entry_points.cpp assumes.
DENSITY, I0 = 0.05, 60000


def blocks(run: Run, name: str) -> Run:
    """Of the middle half of each axis, which every kind of scan covers."""
    middle = run.result[
        tuple(slice(n // 4, n // 4 + n // 2 // BLOCK * BLOCK) for n in run.result.shape)
    ]
    shape = [length for n in middle.shape for length in (n // BLOCK, BLOCK)]
    return Run(name, middle.reshape(shape).mean(axis=(1, 3, 5)), run.seconds)


def run(voxcl: Voxcl, name: str, with_peers: bool) -> bool:
    work = WORKLOADS[name]
    stack = np.empty(work.stack, np.float32)

    def reconstruct(orbit: Orbit) -> Run:
        voxcl.simulate(stack, work.pixel, orbit, PHANTOM_RADIUS)
        return blocks(voxcl.fdk(stack, work, orbit), "plain")

    circle = Orbit(SID, SDD, arc=360)
    peers = [(reconstruct(circle), TOLERANCE)]
    counts = blocks(voxcl.fdk((I0 * np.exp(-DENSITY * stack)).astype(np.uint16), work, circle), "")
    counts.result /= DENSITY
    agrees = report(f"FDK {name} uint16", counts, peers)
    streamed = voxcl.fdk(stack, work, circle, streamed=True)
    agrees &= report(f"FDK {name} after last view", blocks(streamed, ""), peers)
    for kind, orbit in {
        "short scan": Orbit(SID, SDD, arc=200),
        "half fan": Orbit(SID, SDD, detector_x=0.4 * work.stack[2] * work.pixel, arc=360),
        "rolled 1 degree": Orbit(SID, SDD, roll=1, arc=360),
        "tilted 1 degree": Orbit(SID, SDD, tilt=1, roll=1, arc=360),
        "rolled 10 degrees": Orbit(SID, SDD, roll=10, arc=360),
    }.items():
        agrees &= report(f"FDK {name} {kind}", reconstruct(orbit), peers)
    return agrees
