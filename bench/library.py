"""Calls voxcl through the entry points in entry_points.cpp. Arrays are indexed z, y, x."""

import ctypes
import os
from pathlib import Path
from typing import Any

import numpy as np
from fdk_workloads import Workload

from measure import Array, Run

PIXEL_TYPES = [np.uint8, np.int16, np.uint16, np.float32]
VARIANTS = ["classic", "symmetric", "diffeomorphic"]
INTERPOLATIONS = ["nearest", "linear", "cubic"]


class Volume(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("size", ctypes.c_size_t * 3),
        ("spacing", ctypes.c_double),
        ("type", ctypes.c_int),
    )


class Timing(ctypes.Structure):
    _fields_ = (
        ("repeats", ctypes.c_int),
        ("resident_seconds", ctypes.c_double),
        ("host_seconds", ctypes.c_double),
    )


class Orbit(ctypes.Structure):
    """The first view's geometry, and the arc."""

    _angles = ("gantry", "tilt", "roll")
    _offsets = ("source_x", "source_y", "detector_x", "detector_y")
    _fields_ = tuple((name, ctypes.c_double) for name in ("sid", "sdd", *_angles, *_offsets, "arc"))


def _volume(array: Array, spacing: float = 1.0) -> Any:
    pixel_type = PIXEL_TYPES.index(array.dtype.type)
    return ctypes.byref(Volume(array.ctypes.data, array.shape[::-1], spacing, pixel_type))


def _address(array: Array) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


class Voxcl:
    """One open device. The process has one at a time."""

    def __init__(self, library: Path, selector: str, tuning: str, repeats: int) -> None:
        self._library = ctypes.CDLL(str(library))
        self.repeats = repeats
        self.program = library.resolve().parent.parent / "bin" / "voxcl"
        self.environment = os.environ | ({"VOXCL_DEVICE": selector} if selector else {})
        self.selector, self._tuning = selector, tuning
        self.reopen()

    def reopen(self, budget: int = 0, tuning: str = "") -> None:
        name, is_gpu = ctypes.c_char_p(), ctypes.c_int()
        settings = f"{self._tuning} {tuning}".replace("=", " ").replace(",", " ").encode()
        options = (self.selector.encode(), settings, ctypes.c_uint64(budget))
        self._call("Open", *options, ctypes.byref(name), ctypes.byref(is_gpu))
        self.name = (name.value or b"").decode()
        self.is_gpu = bool(is_gpu.value)

    def close(self) -> None:
        self._call("Close")

    def peak_memory(self) -> int:
        peak = ctypes.c_uint64()
        self._call("PeakMemory", ctypes.byref(peak))
        return peak.value

    def simulate(self, stack: Array, pixel: float, orbit: Orbit, radius: float) -> None:
        self._call("Simulate", _volume(stack, pixel), ctypes.byref(orbit), radius)

    def fdk(self, stack: Array, work: Workload, orbit: Orbit, streamed: bool = False) -> Run:
        volume = np.empty(work.volume, np.float32)
        arguments = (_volume(stack, work.pixel), ctypes.byref(orbit), _volume(volume, work.voxel))
        return self._time("TimeLastView" if streamed else "TimeFdk", volume, *arguments)

    def reconstruct(self, stack: Array, work: Workload, orbit: Orbit) -> tuple[Array, Array]:
        """The volume; and the slabs and the bytes read."""
        volume, facts = np.empty(work.volume, np.float32), np.empty(2, np.uint64)
        images = (_volume(stack, work.pixel), ctypes.byref(orbit), _volume(volume, work.voxel))
        self._call("Reconstruct", *images, _address(facts))
        return volume, facts

    def demons(self, fixed: Array, moving: Array, iterations: int, variant: str) -> Run:
        field = np.empty((*fixed.shape, 3), np.float32)
        arguments = (
            _volume(fixed),
            _volume(moving),
            iterations,
            VARIANTS.index(variant),
            _address(field),
        )
        return self._time("TimeDemons", field, *arguments)

    def register(self, fixed: Array, moving: Array) -> Run:
        field = np.empty((*fixed.shape, 3), np.float32)
        return self._time(
            "TimeRegistration", field, _volume(fixed), _volume(moving), _address(field)
        )

    def rotate(self, volume: Array, degrees: tuple[float, float, float], interpolation: str) -> Run:
        rotated = np.empty_like(volume)
        arguments = (
            _volume(volume),
            (ctypes.c_double * 3)(*degrees),
            INTERPOLATIONS.index(interpolation),
            _address(rotated),
        )
        return self._time("TimeRotation", rotated, *arguments)

    def warp(self, volume: Array, field: Array) -> Run:
        warped = np.empty_like(volume)
        return self._time("TimeWarp", warped, _volume(volume), _address(field), _address(warped))

    def statistics(self, volume: Array) -> Run:
        results = np.empty(4)
        return self._time("TimeStatistics", results, _volume(volume), _address(results))

    def histogram(self, volume: Array, bins: int, highest: float) -> Run:
        counts = np.empty(bins, np.uint64)
        arguments = (_volume(volume), bins, float(highest), _address(counts))
        return self._time("TimeHistogram", counts, *arguments)

    def median(self, volume: Array, radius: int) -> Run:
        filtered = np.empty_like(volume)
        return self._time("TimeMedian", filtered, _volume(volume), radius, _address(filtered))

    def centroids(self, frame: Array, box: int, repeats: int) -> Run:
        shifts, pinned = np.empty((frame.size // box**2, 2)), np.empty(2)
        arguments = (_volume(frame[None]), box, _address(shifts), _address(pinned))
        run = self._time("TimeCentroids", shifts, *arguments, repeats=repeats)
        run.seconds["pinned"], run.seconds["p99"] = pinned
        return run

    def _time(self, function: str, result: Array, *arguments: Any, repeats: int = 0) -> Run:
        timing = Timing(repeats or self.repeats)
        self._call(function, *arguments, ctypes.byref(timing))
        times = {"resident": timing.resident_seconds, "host": timing.host_seconds}
        return Run("voxcl", result, times)

    def _call(self, name: str, *arguments: Any) -> None:
        function = getattr(self._library, name)
        function.restype = ctypes.c_char_p
        error = function(*(ctypes.c_double(a) if isinstance(a, float) else a for a in arguments))
        if error:
            raise RuntimeError(error.decode())
