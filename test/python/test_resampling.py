import numpy as np
import pytest
import voxcl
from numpy.testing import assert_allclose, assert_array_equal


@pytest.mark.parametrize(
    ("angles", "axes"), [((90, 0, 0), (1, 0)), ((0, 90, 0), (0, 2)), ((0, 0, 90), (2, 1))]
)
def test_angles_are_right_handed_turns_about_x_y_and_z(angles, axes, rng):
    array = rng.integers(0, 999, (5, 7, 9), np.uint16)
    expected = np.rot90(array, axes=axes)
    assert_array_equal(voxcl.rotate(array, angles, expand=True), expected)
    assert_array_equal(voxcl.rotate(array, 90, axis=np.array(angles), expand=True), expected)


def test_spacing_and_centre_are_x_then_y():
    array = np.zeros((9, 9), np.float32)
    array[2, 7] = 1  # 4 mm to the right of the centre.
    turned = voxcl.rotate(array, 90, spacing=(1, 2), center=(3, 4), fill=-1)
    assert (turned[4, 3], turned[8, 0]) == (1, -1)


def test_double_precision_is_kept(rng):
    array = 1e9 + rng.random((5, 5))
    assert_array_equal(voxcl.rotate(array, 180), array[::-1, ::-1])


def test_a_matrix_maps_output_points_to_input_points():
    ramp = voxcl.Image(np.indices((7, 9, 11))[2].astype(np.uint8), spacing=(2, 1, 1))
    matrix = np.eye(4)
    matrix[0, 3] = 3
    moved = voxcl.resample(ramp, matrix, dtype=np.float32)
    assert_allclose(moved[0, 0, :8], np.arange(8) + 1.5)
    assert voxcl.resample(ramp, output_spacing=1).shape == (7, 9, 22)
    with pytest.raises(ValueError, match="3 x 4"):
        voxcl.resample(ramp, np.eye(3))


def test_a_chain_stays_on_the_device(pair):
    def chain(image):
        return voxcl.median(voxcl.rotate(image, (10, 20, 30), interpolation="cubic"))

    resident = chain(voxcl.to_device(pair[0]))
    assert isinstance(resident, voxcl.DeviceImage)
    assert resident.grid == pair[0].grid
    assert_array_equal(resident, chain(pair[0]))
    assert voxcl.median(pair[1], out=resident) is resident
    assert_array_equal(resident, voxcl.median(pair[1]))


@pytest.mark.parametrize("angles", [30, (1, 2), (1, 2, float("nan")), "abc"])
def test_a_volume_needs_three_finite_angles(angles):
    with pytest.raises((ValueError, TypeError), match="angle"):
        voxcl.rotate(np.zeros((3, 3, 3)), angles)
