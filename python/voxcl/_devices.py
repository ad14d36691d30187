"""Finding, opening and remembering devices."""

from __future__ import annotations

import atexit
import os
import threading
import weakref
from functools import lru_cache
from typing import Any, TypeAlias

from . import _core
from ._errors import DeviceError, InvalidArgument

DeviceInfo = _core.DeviceInfo

_by_queue: weakref.WeakValueDictionary[int, Device] = weakref.WeakValueDictionary()
_opening = threading.Lock()
_driver_state = "unused"


def _note_fork() -> None:
    global _driver_state
    _driver_state = "unused" if _driver_state == "unused" else "forked"
    atexit.unregister(_core.end_calls)  # The threads of those calls stayed in the parent.


atexit.register(_core.end_calls)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def claim_driver() -> None:
    """A driver's threads do not survive a fork, so a child that used it would hang."""
    global _driver_state
    if _driver_state == "forked":
        raise DeviceError(
            "OpenCL was started before this process was forked; "
            "use multiprocessing's 'spawn' or 'forkserver' method"
        )
    _driver_state = "used"


def devices() -> list[DeviceInfo]:
    """Every usable OpenCL device. Raises DeviceNotFound if there is none."""
    claim_driver()
    return _core.list_devices()


def _budget(max_memory: int | str | None) -> int | None:
    size = os.environ.get("VOXCL_MAX_MEMORY") or None if max_memory is None else max_memory
    budget = None if size is None else _core.parse_bytes(str(size))
    if size is not None and budget is None:
        raise InvalidArgument(f"max_memory takes bytes, or a size such as '256M', not {size!r}")
    return budget


class Device:
    """An open device: its queue, its memory budget and its compiled programs.

    `which` is one of `devices()` or its index, a type ("gpu", "cpu"), part of a name, or an in-
    order PyOpenCL queue. The default is VOXCL_DEVICE, else the best GPU, else a CPU. `max_memory`
    is in bytes, or a size such as "256M"; its default is VOXCL_MAX_MEMORY, else all there is.

    Calls keep their devices open by themselves, so make one only to set a budget.
    """

    def __init__(self, which: Any = "", *, max_memory: int | str | None = None) -> None:
        claim_driver()
        if isinstance(which, DeviceInfo | str | int):
            chosen = str(which) if isinstance(which, int) else which
            self._native = _core.Device.open(chosen, _budget(max_memory))
        else:
            self._native = _core.Device.on_queue(_queue_address(which), _budget(max_memory))
        self._queue_address = self._native.queue
        _by_queue[self._queue_address] = self

    @property
    def info(self) -> DeviceInfo:
        return self._native.info

    @property
    def memory_in_use(self) -> int:
        """The bytes that voxcl holds on the device."""
        return self._native.memory_in_use

    @property
    def peak_memory(self) -> int:
        return self._native.peak_memory

    def finish(self) -> None:
        """Waits for all queued work."""
        claim_driver()
        self._native.finish()

    def pyopencl_queue(self) -> Any:
        """The device's queue, for your own kernels."""
        import pyopencl

        return pyopencl.CommandQueue.from_int_ptr(self._queue_address)

    def __repr__(self) -> str:
        return f"Device({self.info.name!r})"


DeviceLike: TypeAlias = Any
"""A Device, anything that Device takes, or None for that of the inputs, else the default."""


def _queue_address(queue: Any) -> int:
    if not any(kind.__name__ == "CommandQueue" for kind in type(queue).__mro__):
        raise TypeError(f"{queue!r} is no device, selector or PyOpenCL queue")
    return int(queue.int_ptr)


# Names that mean one device must give one object, or images could not pass from call to call.
_opened: dict[int, Device] = {}


@lru_cache
def _open_listed(selectors: str) -> list[Device]:
    with _opening:
        positions = _core.select_devices(selectors or os.environ.get("VOXCL_DEVICE", ""))
        for position in positions:
            if position not in _opened:
                _opened[position] = Device(position)
        return [_opened[position] for position in positions]


@lru_cache(maxsize=8)
def _keep_open(device: Device) -> Device:
    return device


def open_devices(which: DeviceLike) -> list[Device]:
    claim_driver()
    if isinstance(which, Device):
        return [which]
    if which is None or isinstance(which, str | int):
        return _open_listed("" if which is None else str(which))
    if isinstance(which, list | tuple) and which:
        return list(dict.fromkeys(device for each in which for device in open_devices(each)))
    if isinstance(which, DeviceInfo):
        return _open_listed(str(devices().index(which)))
    with _opening:
        return [_keep_open(_by_queue.get(_queue_address(which)) or Device(which))]
