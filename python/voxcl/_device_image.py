"""Images on a device, and PyOpenCL's arrays."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _core
from ._arguments import Array
from ._devices import Device, claim_driver
from ._errors import InvalidArgument
from ._grid import Grid, HasGrid, plain_grid
from ._image import placed
from ._pixels import as_array, format_of


class DeviceImage(HasGrid):
    """An image that stays on its device. Get one from `to_device`, or with `on_device=True`.

    It has an array's `shape` and `dtype`, its `device`, and a `grid` unless it came from a plain
    array. Calls on such images may return before their work is done.
    """

    __slots__ = ("_components", "_native", "device", "dtype", "grid", "shape")

    def __init__(
        self,
        native: _core.Resident,
        device: Device,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        components: int,
        grid: Grid | None,
    ) -> None:
        self._native = native
        self._components = components
        self.device = device
        self.shape = shape
        self.dtype = dtype
        self.grid = grid

    def numpy(self) -> Array:
        """Waits for the image, and copies it to the host."""
        claim_driver()
        grid = self.grid or plain_grid(self.shape[: -1 if self._components > 1 else None])
        memory = _core.Owned(format_of(grid, self.dtype, self._components))
        self._native.download(memory.target())
        pixels = as_array(memory, self.shape, self.dtype)
        return placed(pixels, grid) if self.grid else pixels

    def pyopencl(self) -> Any:
        """A PyOpenCL array over the same memory, on the device's queue. It has no grid."""
        import pyopencl.array

        queue = self.device.pyopencl_queue()
        buffer = pyopencl.Buffer.from_int_ptr(self._native.buffer)
        array = pyopencl.array.Array(queue, self.shape, self.dtype, data=buffer)
        array._voxcl_image = self  # Keeps the memory's place in the budget.
        note_use(array, self.device)
        return array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("an image on a device cannot become an array without a copy")
        return np.asarray(self.numpy(), dtype)

    def __repr__(self) -> str:
        return f"<DeviceImage {self.shape} {self.dtype} on {self.device}>"


def adopt(array: Any, device: Device, grid: Grid, components: int) -> _core.Resident:
    """A PyOpenCL array's memory, once the work that is pending on it has run."""
    import pyopencl

    if array.queue.int_ptr != device._queue_address:
        raise InvalidArgument(
            "a PyOpenCL array is on another queue than this call; use its with_queue method"
        )
    buffer = array.base_data
    if not isinstance(buffer, pyopencl.MemoryObjectHolder):
        raise TypeError("a PyOpenCL array must be in a buffer, not in shared virtual memory")
    if array.offset:
        if array.offset * 8 % buffer.context.devices[0].mem_base_addr_align:
            raise InvalidArgument("this slice of a PyOpenCL array is not aligned; pass its copy()")
        whole = pyopencl.Buffer.from_int_ptr(buffer.int_ptr)
        buffer = whole.get_sub_region(array.offset, whole.size - array.offset)
    if array.events:
        pyopencl.enqueue_barrier(device.pyopencl_queue(), array.events)
    layout = format_of(grid, array.dtype, components)
    return _core.Resident.adopt(device._native, buffer.int_ptr, layout, array.strides)


def note_use(array: Any, device: Device) -> None:
    """Makes PyOpenCL's other queues wait for what voxcl has queued."""
    import pyopencl

    array.add_event(pyopencl.enqueue_marker(device.pyopencl_queue()))
