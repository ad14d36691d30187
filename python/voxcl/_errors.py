"""The exceptions, which carry the library's messages."""


class Error(Exception):
    """The base of every exception that the library raises."""


class InvalidArgument(Error, ValueError):
    """An argument or its data was refused."""


class FileError(Error, OSError):
    """A file could not be read, understood or written."""


class SumOverflow(Error, OverflowError):
    """An exact sum does not fit 64 bits."""


class DeviceNotFound(Error, RuntimeError):
    """There is no OpenCL driver, or no device matches."""


class DeviceError(Error, RuntimeError):
    """An OpenCL or FFT call failed."""


class OutOfMemory(DeviceError, MemoryError):
    """The work does not fit the device or its budget, and cannot be cut further."""


class BuildError(DeviceError):
    """The driver could not compile a kernel. The message ends with its log."""
