"""FDK within a budget, beyond a GPU's largest buffer, and over MPI ranks."""

import resource
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from fdk import TOLERANCE, call, simulate_files
from fdk_peers import astra_fdk, read_volume
from fdk_workloads import PHANTOM_RADIUS, SDD, SID, Workload, cubic
from fdk_workloads import WORKLOADS as SCANS
from library import Orbit, Voxcl

from measure import Array, Run, installed, median_seconds, report

MEBIBYTE = 2**20
ASTRA_BYTES = 24 * 2**30
ROUNDING = 1e-5
I0 = 60000  # As in entry_points.cpp.
ORBIT = Orbit(SID, SDD, arc=360)
SAMPLED = slice(None, None, 32)
MPIRUN = "env POCL_MAX_PTHREAD_COUNT=1 mpirun --allow-run-as-root --oversubscribe"


def time_reconstruction(voxcl: Voxcl, stack: Array, work: Workload, tool: str) -> Run:
    """Keeps a sample of the volume only, so that the peak memory is that of one."""
    volume, (slabs, read) = voxcl.reconstruct(stack, work, ORBIT)
    sample = volume[SAMPLED].copy()
    del volume
    seconds = median_seconds(
        voxcl.repeats, lambda: voxcl.reconstruct(stack, work, ORBIT), warm_up=False
    )
    share, peak = read / stack.nbytes, voxcl.peak_memory()
    print(f"{tool}: {slabs} slabs, {share:.2f} of the scan read, {peak // MEBIBYTE} MiB on device")
    return Run(tool, sample, {"host": seconds})


def within_budget(scan: str, mebibytes: int, voxcl: Voxcl, _with_peers: bool) -> bool:
    work = SCANS[scan]
    stack = np.empty(work.stack, np.float32)
    voxcl.simulate(stack, work.pixel, ORBIT, PHANTOM_RADIUS)
    voxcl.reopen(mebibytes * MEBIBYTE)
    ours = time_reconstruction(voxcl, stack, work, "within budget")
    voxcl.reopen(tuning="fdk_slabs=1")
    peers = [(time_reconstruction(voxcl, stack, work, "unsplit"), ROUNDING)]
    voxcl.reopen()
    peers.append((time_reconstruction(voxcl, stack, work, "default"), ROUNDING))
    return report(f"FDK {scan} in {mebibytes} MiB", ours, peers)


def counts_of_a_ball(work: Workload) -> Array:
    """An off-centre ball's shadow. Exact projections of this size would take minutes."""
    views, rows, columns = work.stack
    stack = np.empty(work.stack, np.uint16)
    u, v = (np.linspace(-1, 1, count, dtype=np.float32) for count in (columns, rows))

    def fill(view: int) -> None:
        across = u - np.float32(0.2 * np.cos(2 * np.pi * view / views))
        values = np.add.outer(0.4 - (v - 0.1) ** 2, -(across**2))
        np.sqrt(np.maximum(values, 0, out=values), out=values)
        np.exp(np.subtract(np.float32(np.log(I0)), values, out=values), out=values)
        stack[view] = values

    with ThreadPoolExecutor() as threads:
        list(threads.map(fill, range(views)))
    return stack


def as_sinogram(counts: Array) -> Array:
    sinogram = np.empty(counts.transpose(1, 0, 2).shape, np.float32)

    def fill(row: int) -> None:
        np.log(np.float32(I0) / counts[:, row], out=sinogram[row])

    with ThreadPoolExecutor() as threads:
        list(threads.map(fill, range(len(sinogram))))
    return sinogram


def cube(side: int, voxcl: Voxcl, with_peers: bool) -> bool:
    """ASTRA's time leaves out turning the counts into line integrals; voxcl's has it."""
    work = cubic(side, views=side)
    stack = counts_of_a_ball(work)
    voxcl.reopen()
    ours = time_reconstruction(voxcl, stack, work, "voxcl")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(
        f"voxcl: {ours.seconds['host']:.2f} s, {peak} MiB on the host with scan and volume",
        flush=True,
    )
    peers = []
    if with_peers and voxcl.is_gpu and installed("astra"):
        import astra

        # ASTRA's weighting has 32-bit offsets, so it must split a larger scan.
        astra.set_gpu_index(0, memory=ASTRA_BYTES)
        stack, volume = as_sinogram(stack), np.zeros(work.volume, np.float32)
        seconds = median_seconds(1, lambda: astra_fdk(work)(stack, volume), warm_up=False)
        sample = volume.transpose(1, 0, 2)[::-1][SAMPLED]
        peers.append((Run("ASTRA", sample, {"host": seconds}), TOLERANCE))
    return report(f"FDK {side} of counts", ours, peers)


def two_ranks(scan: str, voxcl: Voxcl, _with_peers: bool) -> bool:
    work = SCANS[scan]
    runs = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = simulate_files(voxcl, work, folder)
        for ranks in (2, 1):
            launcher = f"{MPIRUN} -n {ranks}"
            seconds = median_seconds(voxcl.repeats, partial(call, voxcl, folder, command, launcher))
            runs.append(
                Run("one rank", read_volume(folder / "out.mha", work.volume), {"files": seconds})
            )
    return report(f"FDK {scan} on two ranks", runs[0], [(runs[1], ROUNDING)])


WORKLOADS: dict[str, Callable[[Voxcl, bool], bool]] = {
    "budget-S": partial(within_budget, "S", 32),
    "budget-M": partial(within_budget, "M", 256),
    "budget-L": partial(within_budget, "L", 2048),
    **{str(side): partial(cube, side) for side in (256, 1024, 2048)},
    **{f"ranks-{scan}": partial(two_ranks, scan) for scan in ("S", "odd", "M")},
}


def run(voxcl: Voxcl, name: str, with_peers: bool) -> bool:
    return WORKLOADS[name](voxcl, with_peers)
