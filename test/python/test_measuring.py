import numpy as np
import pytest
import voxcl
from numpy.testing import assert_allclose, assert_array_equal


def test_statistics_and_histograms_equal_numpys(rng):
    array = rng.normal(1e5, 0.5, (9, 11, 13)).astype(np.float32)
    mask, region = rng.random(array.shape) < 0.5, np.s_[2:-1, :, 5:]
    counted = array[region][mask[region]]
    for image in (array, voxcl.to_device(array)):
        found = voxcl.statistics(image, mask=mask, region=region)
        assert (found.count, found.min, array[found.max_index]) == (
            counted.size,
            counted.min(),
            counted.max(),
        )
        assert found.std == pytest.approx(counted.std(dtype=float), rel=1e-5)
        bins = voxcl.histogram(image, 8, (99999, 100001), mask=mask, region=region)
        assert_array_equal(bins.counts, np.histogram(counted, bins.edges)[0])
        assert bins.below == np.sum(counted < 99999)


def test_sums_are_exact_or_an_error():
    assert voxcl.statistics(np.array([[2**62 + 1, 2]])).sum == 2**62 + 3
    with pytest.raises(OverflowError):
        voxcl.statistics(np.full((2, 2), 2**62))
    nothing = voxcl.statistics(np.full((2, 2), np.nan))
    assert (nothing.count, nothing.nan_count, nothing.min_index) == (0, 4, None)


def test_the_median_radius_is_x_then_y():
    stripes = np.zeros((7, 9), np.uint8)
    stripes[3] = 1
    assert_array_equal(voxcl.median(stripes, (1, 0)), stripes)
    assert not voxcl.median(stripes, (0, 1)).any()


def test_centroids_are_x_then_y_with_a_status():
    frame = np.zeros((21, 31), np.uint16)
    frame[4, 9], frame[4, 10] = 30, 10
    spots = voxcl.centroids(frame, [(8, 5), (20, 10), (99, 99)], 3)
    assert_allclose(spots.position, [(9.25, 4), (np.nan, np.nan), (np.nan, np.nan)])
    assert_allclose(spots.shift[0], (1.25, -1))
    assert spots.flux[0] == 40
    assert list(spots.status) == ["ok", "empty", "off_image"]


def test_a_centroider_takes_stacks_pinned_and_resident_frames(rng):
    y, x = np.indices((41, 61))
    places = [(a + rng.random(), b + rng.random()) for b in (10, 30) for a in (10, 30, 50)]
    frame = sum(np.exp(-((x - a) ** 2 + (y - b) ** 2) / 4) for a, b in places).astype(np.float32)
    references = voxcl.find_spots(frame, 7)
    assert_allclose(references, places, atol=1e-3)
    centroider = voxcl.Centroider(references, 7, dark=np.full(frame.shape, 0.5))
    pinned = voxcl.pinned_array(frame.shape, np.float32)
    pinned[:] = np.roll(frame, 1, axis=1) + 0.5
    for given in (pinned, voxcl.to_device(pinned), np.stack([pinned] * 3)):
        shift = centroider(given).shift
        assert shift.shape == (*given.shape[:-2], 6, 2)
        assert_allclose(shift, np.broadcast_to((1, 0), shift.shape), atol=2e-3)


def test_a_region_may_hold_an_ellipsis(rng):
    array = rng.integers(0, 99, (5, 7, 9))
    for region in (np.s_[..., 2:4], np.s_[1:, ..., :3], np.s_[1:, :, 2:, ...]):
        assert voxcl.statistics(array, region=region).sum == array[region].sum()
