"""Arrays in any layout and type, and the geometry that they carry."""

import pickle
import tracemalloc

import numpy as np
import pytest
import voxcl
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

TYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8", ">i2", ">f4", "f2", "?"]


def plain_median(array):
    windows = sliding_window_view(np.pad(array, 1, "edge"), (3,) * array.ndim)
    return np.sort(windows.reshape(*array.shape, -1))[..., 3**array.ndim // 2]


def rearranged(array, rng):
    """A view with random strides."""
    steps = tuple(slice(None, None, rng.choice([1, 1, 2, -1, -3])) for _ in array.shape)
    return array[steps][..., 1:].transpose(rng.permutation(array.ndim))


@pytest.mark.parametrize("dtype", TYPES)
def test_every_type_is_measured_exactly(dtype, rng):
    array = rng.integers(0, 100, (5, 7, 9)).astype(dtype)
    found = voxcl.statistics(array)
    assert (found.count, found.sum) == (array.size, array.astype(int).sum())
    assert found.max_index == np.unravel_index(array.argmax(), array.shape)


def test_any_strides_give_what_a_packed_copy_does(rng):
    for _ in range(40):
        shape = rng.integers(5, 45, rng.integers(2, 4))
        view = rearranged(rng.random(shape, np.float32), rng)
        assert_array_equal(voxcl.median(view), plain_median(view))
        assert voxcl.statistics(view).min_index == np.unravel_index(view.argmin(), view.shape)
        assert_array_equal(voxcl.to_device(view).numpy(), view)


@pytest.mark.parametrize(
    "operation",
    [
        lambda a, b: voxcl.register(a, b).field,
        lambda a, b: voxcl.demons(a, b, [2, 2], match_histograms=True, fixed_mask=b),
        lambda a, b: voxcl.rotate(a, (5, 6, 7), interpolation="cubic"),
        lambda a, b: voxcl.line_integrals(a, i0=500),
        lambda a, b: voxcl.centroids(a, [(20, 20)], 9, dark=b).position,
        lambda a, b: voxcl.histogram(a, mask=b).counts,
    ],
)
def test_padded_rows_change_nothing(operation, pair):
    packed = [np.asarray(image) for image in pair]
    padded = [np.pad(image, 2, constant_values=1e9)[2:-2, 2:-2, 2:-2] for image in packed]
    assert_array_equal(operation(*padded), operation(*packed))


def test_large_fortran_broadcast_and_unaligned_arrays(rng):
    large = np.asfortranarray(rng.integers(0, 999, (101, 103, 107), np.uint16))
    repeated = np.broadcast_to(np.arange(9, dtype=np.float32), (3, 5, 9))
    unaligned = np.frombuffer(b"x" + repeated.tobytes(), np.float32, offset=1).reshape(3, 5, 9)
    for array in (large, repeated, unaligned, large[:1, :, :1]):
        assert_array_equal(voxcl.to_device(array).numpy(), array)


def test_a_field_may_have_its_components_first_in_memory(rng):
    image = rng.random((7, 9, 11), np.float32)
    field = np.moveaxis(np.zeros((3, 7, 9, 11)), 0, -1)
    field[..., 0] = 2
    assert_array_equal(voxcl.warp(image, field)[..., :-2], image[..., 2:])


def test_memory_maps_are_read_and_written_in_place(tmp_path, rng):
    array = rng.random((65, 67, 69), np.float32)
    np.save(tmp_path / "in.npy", array)
    source = np.load(tmp_path / "in.npy", mmap_mode="r")
    out = np.lib.format.open_memmap(tmp_path / "out.npy", "w+", np.float32, array.shape)
    tracemalloc.start()
    assert voxcl.median(source, out=out) is out
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < array.nbytes / 10
    assert_array_equal(np.load(tmp_path / "out.npy"), plain_median(array))


def test_a_cpu_works_on_the_callers_own_memory(rng):
    device = voxcl.Device()
    if not device.info.shares_host_memory:
        pytest.skip("this device has memory of its own")
    array = rng.random((65, 67, 69), np.float32)
    voxcl.median(array[:, 3:, 5:], device=device)
    assert device.peak_memory < array.nbytes / 10


def test_out_is_checked_and_may_have_padded_rows(rng):
    array = rng.random((5, 7, 9), np.float32)
    wide = np.zeros((5, 7, 12), np.float32)
    voxcl.median(array, out=wide[..., :9])
    assert_array_equal(wide, np.pad(plain_median(array), ((0, 0), (0, 0), (0, 3))))
    for out, message in (
        (array[::-1], "overlaps"),
        (np.zeros((5, 7, 9)), "must be float32"),
        (np.zeros((5, 7, 9), np.float32, order="F"), "C order"),
        (np.broadcast_to(np.float32(0), (5, 7, 9)), "writable"),
    ):
        with pytest.raises((ValueError, TypeError), match=message):
            voxcl.median(array, out=out)


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (np.zeros(5), "2D or 3D"),
        (np.zeros((2, 3, 4, 5)), "2D or 3D"),
        (np.zeros((0, 3)), "size"),
        (np.zeros((3, 3), complex), "complex128"),
        ("volume.mha", "reads no image files"),
        (np.ma.masked_less(np.eye(3), 1), "masked"),
    ],
)
def test_what_is_no_image_is_refused(image, message):
    with pytest.raises((ValueError, TypeError), match=message):
        voxcl.statistics(image)


def test_a_grid_survives_arithmetic_and_pickling_but_no_rearrangement(rng):
    image = voxcl.Image(rng.random((6, 6, 6), np.float32), (1, 2, 3), (4, 5, 6))
    copies = (
        image.copy(),
        image.astype(int),
        pickle.loads(pickle.dumps(image)),
        np.zeros_like(image),
    )
    for same in (image * 2, -image, np.clip(image, 0, 0.5), image > 0, *copies):
        assert same.grid == image.grid
    moved = (image.T, image.T.copy(), image[::-1], np.flip(image), np.rot90(image), image.ravel())
    for other in (*moved, image.T + 1, image.max(axis=0), image.swapaxes(0, 1).astype(float)):
        assert getattr(other, "grid", None) is None
    assert type(image.sum()) is np.float32


def test_a_plain_array_takes_the_geometry_of_its_partner(rng):
    array = rng.random((7, 9, 11), np.float32)
    field = voxcl.Image(np.full((7, 9, 11, 3), (4, 0, 0), np.float32), spacing=2, field=True)
    warped = voxcl.warp(array, field)
    assert_array_equal(warped[..., :-2], array[..., 2:])
    assert warped.spacing == (2, 2, 2)
    with pytest.raises(ValueError, match="no geometry"):
        voxcl.warp(array[1:], field)
    with pytest.raises(ValueError, match="has its own"):
        voxcl.rotate(warped, (1, 2, 3), spacing=1)
    assert type(voxcl.median(array)) is np.ndarray


def test_grids_follow_itks_conventions():
    grid = voxcl.Grid((5, 7), (2, 3), (10, 20), [[0, -1], [1, 0]])
    assert grid.shape == (7, 5)
    assert_allclose(grid.point_at((1, 2)), (4, 22))
    assert_allclose(grid.index_at((4, 22)), (1, 2))
    assert grid.with_spacing(1).size == (10, 21)
    assert voxcl.Grid.centered((3, 5, 7), 2).origin == (-2, -4, -6)
    for spacing in (0, float("nan"), (1, 2, 3)):
        with pytest.raises(voxcl.InvalidArgument, match="spacing"):
            voxcl.Grid((5, 7), spacing)


def test_an_image_keeps_the_geometry_that_is_not_given(pair):
    image = pair[0]
    for same in (voxcl.Image(image), voxcl.Image(voxcl.to_device(image))):
        assert same.grid == image.grid
    moved = voxcl.Image(image, origin=0)
    assert (moved.spacing, moved.origin) == (image.spacing, (0, 0, 0))
    assert voxcl.to_device(image).spacing == image.spacing
    for same in (image.round(1), np.round(image, 1), np.where(image > 1, image, 0), np.copy(image)):
        assert same.grid == image.grid


def test_a_2d_field_on_the_device_is_not_taken_for_a_volume():
    field = voxcl.to_device(np.zeros((5, 7, 2), np.float32), field=True)
    assert voxcl.resample(np.ones((5, 7)), like=field).shape == (5, 7)
    with pytest.raises(ValueError, match="one value a pixel"):
        voxcl.median(field)


def test_a_mask_or_a_reference_on_a_device_chooses_it(pair):
    device = voxcl.Device()
    mask = voxcl.to_device(pair[0] > 1, device)
    assert voxcl.demons(*pair, 1, fixed_mask=mask, on_device=True).device is device
    assert voxcl.match_histogram(pair[0], mask, on_device=True).device is device


def test_arguments_in_the_wrong_place_are_named(pair, scan):
    for call, message in (
        (lambda: voxcl.resample(*pair), "like="),
        (lambda: voxcl.project(pair[0], scan[0], 9, 1), "Ellipsoid"),
        (lambda: voxcl.Grid((3, 3), (1, None)), "spacing takes numbers"),
    ):
        with pytest.raises(TypeError, match=message):
            call()
