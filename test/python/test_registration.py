import numpy as np
import pytest
import voxcl
from numpy.testing import assert_allclose, assert_array_equal

MIDDLE = np.s_[10:-10, 10:-10, 10:-10]


@pytest.mark.parametrize("transform", ["rigid", "deformable"])
def test_a_shift_is_found_in_physical_units(pair, transform):
    fixed, moving = pair
    found = voxcl.register(fixed, moving, transform=transform)
    assert_allclose(found.field[MIDDLE].mean(axis=(0, 1, 2)), (1.5, 0, 0), atol=0.05)
    assert_allclose(found.transform @ (32, 4, 54, 1), (33.5, 4, 54, 1), atol=0.05)
    assert found.similarity_before < found.similarity_after
    assert np.std((voxcl.warp(moving, found.field) - fixed)[MIDDLE]) < np.std(moving - fixed) / 10


def test_plain_arrays_and_device_images_give_the_same_field(pair):
    fixed, moving = pair
    expected = voxcl.register(fixed, moving).field
    plain = voxcl.register(*map(np.asarray, pair), spacing=fixed.spacing, origin=fixed.origin).field
    resident = voxcl.register(voxcl.to_device(fixed), moving).field
    for field in (plain, resident.numpy()):
        assert field.grid == fixed.grid
        assert_array_equal(field, expected)


def test_the_solver_takes_the_steps_of_demons(pair):
    solver = voxcl.DemonsSolver(*pair)
    steps = [solver.step(variant="symmetric", sigma=(1, 2, 1)) for _ in range(3)]
    assert steps[2].metric < steps[0].metric
    expected = voxcl.demons(*pair, 3, variant="symmetric", sigma=(1, 2, 1))
    assert_allclose(solver.field, expected, atol=1e-5)
    solver.field = np.zeros(expected.shape, np.float32)
    assert solver.step(variant="symmetric", sigma=(1, 2, 1)) == steps[0]


def test_pyramids_masks_and_starts_reach_the_library(pair):
    fixed, moving = pair
    counts = []
    field = voxcl.demons(fixed, moving, [20, 10], progress=lambda *told: counts.append(told))
    assert counts[-1] == (30, 30)
    assert field[MIDDLE][..., 0].mean() == pytest.approx(1.5, abs=0.3)
    assert_array_equal(voxcl.demons(fixed, moving, 0, initial_field=np.asarray(field)), field)
    half = np.indices(fixed.shape)[2] < 20
    assert not voxcl.demons(fixed, moving, 2, fixed_mask=half)[:, :, 30:].any()


def test_histograms_are_matched(pair):
    matched = voxcl.match_histogram(pair[0] * 3 + 7, pair[0])
    assert_allclose(matched, pair[0], atol=0.5)


def test_field_operations_agree_with_a_known_stretch():
    grid = voxcl.Grid.centered((21, 19), (1, 2))
    points = np.stack(np.meshgrid(np.arange(-10, 11), np.arange(-18, 19, 2)), -1)
    field = voxcl.Image(-0.2 * points, grid=grid)
    assert_allclose(voxcl.jacobian(field), 0.64, atol=1e-5)
    assert_allclose(voxcl.compose_fields(field, field), -0.36 * points, atol=1e-5)
    assert_allclose(voxcl.invert_field(field)[4:-4, 4:-4], 0.25 * points[4:-4, 4:-4], atol=3e-3)
    assert_allclose(voxcl.displace_points(field, [(5, -2.5)]), [(4, -2)], atol=1e-6)
    for given in (field, voxcl.to_device(field)):
        small = voxcl.resample_field(given, voxcl.Grid((2, 1), origin=(3, 5)), on_device=False)
        assert_allclose(small, [[(-0.6, -1), (-0.8, -1)]], atol=1e-6)
