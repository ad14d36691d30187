"""Whole FDK (weights, filter, backprojection) of a Shepp-Logan scan, beside its peers."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from fdk_peers import run_astra, run_plastimatch, run_rtk
from fdk_workloads import PHANTOM_RADIUS, SDD, SID, WORKLOADS, Workload
from library import Orbit, Voxcl

from measure import installed, median_seconds, report

# The peers differ at the detector's rim, and ASTRA interpolates with 8-bit weights.
TOLERANCE = 2e-2
# plastimatch's volume is smoother and has a sagging baseline, so this shows only that it holds
# the same object in the same place.
PLASTIMATCH_TOLERANCE = 0.3


def call(voxcl: Voxcl, folder: Path, words: str, launcher: str = "") -> bytes:
    command = [*launcher.split(), str(voxcl.program), *words.split()]
    return subprocess.check_output(
        command, cwd=folder, stderr=subprocess.PIPE, env=voxcl.environment
    )


def simulate_files(voxcl: Voxcl, work: Workload, folder: Path) -> str:
    """Returns the command that reconstructs them."""
    views, rows, columns = work.stack
    detector = f"--size {columns},{rows} --spacing {work.pixel}"
    call(voxcl, folder, f"simulate -o scan.mha -n {views} {detector} --radius {PHANTOM_RADIUS}")
    size = ",".join(str(n) for n in reversed(work.volume))
    return f"fdk -g scan.xml -p . -r scan.mha -o out.mha --size {size} --spacing {work.voxel}"


def time_command_line(voxcl: Voxcl, work: Workload, folder: Path) -> float:
    command = simulate_files(voxcl, work, folder)
    return median_seconds(voxcl.repeats, lambda: call(voxcl, folder, command))


def run(voxcl: Voxcl, name: str, with_peers: bool) -> bool:
    work = WORKLOADS[name]
    stack = np.empty(work.stack, np.float32)
    orbit = Orbit(SID, SDD, arc=360)
    voxcl.simulate(stack, work.pixel, orbit, PHANTOM_RADIUS)
    ours = voxcl.fdk(stack, work, orbit)
    peers = []
    if with_peers and voxcl.is_gpu and installed("astra"):
        peers.append((run_astra(work, stack, voxcl.repeats), TOLERANCE))
    if with_peers and not voxcl.is_gpu and installed("itk") and installed("itk.RTKPython"):
        peers.append((run_rtk(work, stack), TOLERANCE))
    if with_peers and not voxcl.is_gpu and shutil.which("plastimatch"):
        with tempfile.TemporaryDirectory() as folder:
            peers.append(
                (run_plastimatch(work, stack, Path(folder), ours.result), PLASTIMATCH_TOLERANCE)
            )
            ours.seconds["files"] = time_command_line(voxcl, work, Path(folder))
    return report(f"FDK {name}", ours, peers)
