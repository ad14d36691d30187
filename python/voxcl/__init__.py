"""Cone-beam CT reconstruction, registration, resampling and measuring on any OpenCL device.

Arrays are indexed (z, y, x). Sizes, spacings, origins, angles and points are (x, y, z).

An image is an array, an Image, a DeviceImage, a SimpleITK or ITK image, or a PyOpenCL array. A
result is of the same kind as the first image. These keywords mean the same in every call:

    spacing, origin: The geometry of the plain arrays among the images (in `fdk`, of the volume).
    on_device: True keeps the result on the device, and False brings it to the host.
    out: An array or a device image to write the result to.
    device: A Device, or anything that Device takes. The default is where the images are.
    progress: A function of (done, total), or a tqdm bar.
"""

from ._centroids import Centroider, CentroidOptions, Spots, centroids, find_spots
from ._core import version as __version__
from ._correction import CorrectionOptions, estimate_i0, line_integrals
from ._device_image import DeviceImage
from ._devices import Device, DeviceInfo, devices
from ._errors import (
    BuildError,
    DeviceError,
    DeviceNotFound,
    Error,
    FileError,
    InvalidArgument,
    OutOfMemory,
    SumOverflow,
)
from ._fields import compose_fields, displace_points, invert_field, jacobian, resample_field
from ._geometry import Geometry
from ._grid import Grid
from ._image import Image
from ._memory import pinned_array, to_device
from ._phantom import Ellipsoid, draw, project, shepp_logan
from ._reconstruction import Fdk, FdkOptions, fdk
from ._registration import (
    DemonsSettings,
    DemonsSolver,
    DemonsStep,
    Registration,
    demons,
    match_histogram,
    register,
)
from ._resampling import resample, rotate, warp
from ._statistics import Histogram, Statistics, histogram, median, statistics
from ._stream import FdkStream

__all__ = [
    "BuildError",
    "CentroidOptions",
    "Centroider",
    "CorrectionOptions",
    "DemonsSettings",
    "DemonsSolver",
    "DemonsStep",
    "Device",
    "DeviceError",
    "DeviceImage",
    "DeviceInfo",
    "DeviceNotFound",
    "Ellipsoid",
    "Error",
    "Fdk",
    "FdkOptions",
    "FdkStream",
    "FileError",
    "Geometry",
    "Grid",
    "Histogram",
    "Image",
    "InvalidArgument",
    "OutOfMemory",
    "Registration",
    "Spots",
    "Statistics",
    "SumOverflow",
    "__version__",
    "centroids",
    "compose_fields",
    "demons",
    "devices",
    "displace_points",
    "draw",
    "estimate_i0",
    "fdk",
    "find_spots",
    "histogram",
    "invert_field",
    "jacobian",
    "line_integrals",
    "match_histogram",
    "median",
    "pinned_array",
    "project",
    "register",
    "resample",
    "resample_field",
    "rotate",
    "shepp_logan",
    "statistics",
    "to_device",
    "warp",
]
