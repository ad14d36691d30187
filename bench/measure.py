"""Timing, checking and reporting, shared by all benchmarks."""

import importlib.util
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass
class Run:
    """One tool's result, and its seconds for each way of calling it."""

    tool: str
    result: Array
    seconds: dict[str, float]


def installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None


def median_seconds(repeats: int, work: Callable[[], object], warm_up: bool = True) -> float:
    """Freeing a result is not timed, as on voxcl's side."""
    seconds = []
    for _ in range(repeats + warm_up):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
        del result
    return statistics.median(seconds[warm_up:])


def relative_rms(result: Array, reference: Array) -> float:
    """Over at most about 64 slices, which keeps gigabyte volumes quick."""
    step = max(1, len(result) // 64)
    sample, expected = result[::step].astype(np.float64), reference[::step].astype(np.float64)
    return float(np.sqrt(np.mean((sample - expected) ** 2) / np.mean(expected**2)))


def report(work: str, ours: Run, peers: list[tuple[Run, float]], per: int = 1) -> bool:
    """Prints table rows, and returns whether each peer's result is within its tolerance."""

    def milliseconds(run: Run, mode: str) -> str:
        return f"{1000 * run.seconds[mode] / per:.3f}"

    agrees = True
    for peer, tolerance in peers:
        difference = relative_rms(ours.result, peer.result)
        verdict = f"{difference:.1e}" + ("" if difference <= tolerance else f" > {tolerance:.0e}")
        agrees &= difference <= tolerance
        for mode, seconds in peer.seconds.items():
            ratio = f"{seconds / ours.seconds[mode]:.2f}x"
            times = (milliseconds(ours, mode), peer.tool, milliseconds(peer, mode))
            print_row(work, mode, *times, ratio, verdict)
    for mode in ours.seconds:
        if not any(mode in peer.seconds for peer, _ in peers):
            print_row(work, mode, milliseconds(ours, mode), "no peer", "", "", "")
    return agrees


def print_row(*cells: str) -> None:
    widths = (27, 8, 9, 14, 9, 7, 10)
    padded = (cell.ljust(width) for cell, width in zip(cells, widths, strict=True))
    print("| " + " | ".join(padded) + " |", flush=True)
