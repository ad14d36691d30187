"""SimpleITK, ITK and PyOpenCL images in and out."""

import numpy as np
import pytest
import voxcl
from numpy.testing import assert_allclose, assert_array_equal

TURNED = (0, -1, 0, 1, 0, 0, 0, 0, 1)


@pytest.fixture
def sitk():
    return pytest.importorskip("SimpleITK")


@pytest.fixture
def cl():
    pytest.importorskip("pyopencl.array")
    return pytest.importorskip("pyopencl")


@pytest.fixture
def queue(cl):
    return cl.CommandQueue(voxcl.Device().pyopencl_queue().context)


def to_sitk(sitk, image, direction=TURNED):
    made = sitk.GetImageFromArray(image)
    made.SetSpacing(image.spacing)
    made.SetOrigin(image.origin)
    made.SetDirection(direction)
    return made


def geometry_of(image):
    return image.GetSize(), image.GetSpacing(), image.GetOrigin(), image.GetDirection()


def test_resampling_equals_simpleitks(sitk, pair):
    image = to_sitk(sitk, pair[0])
    transform = sitk.Euler3DTransform((-10, 0, 50), 0.1, -0.2, 0.15, (1, 2, -1))
    like = sitk.Shrink(image, (2, 1, 3))
    ours, theirs = (
        voxcl.resample(image, transform, like=like),
        sitk.Resample(image, like, transform),
    )
    assert geometry_of(ours) == geometry_of(theirs)
    assert_allclose(sitk.GetArrayFromImage(ours), sitk.GetArrayFromImage(theirs), atol=1e-3)


def test_demons_equals_simpleitks_and_its_field_warps(sitk, pair):
    fixed, moving = (to_sitk(sitk, image, np.eye(3).ravel()) for image in pair)
    reference = sitk.DemonsRegistrationFilter()
    reference.SetMaximumRMSError(0)
    theirs, ours = reference.Execute(fixed, moving), voxcl.demons(fixed, moving)
    assert geometry_of(ours) == geometry_of(fixed)
    # A voxel that lands on the moving image's edge may fall on either side of it.
    difference = sitk.GetArrayFromImage(ours) - sitk.GetArrayFromImage(theirs)
    assert np.quantile(np.abs(difference), 0.99) < 1e-5
    warped = voxcl.warp(moving, theirs)
    expected = sitk.Resample(moving, sitk.DisplacementFieldTransform(theirs))
    assert_allclose(sitk.GetArrayFromImage(warped), sitk.GetArrayFromImage(expected), atol=1e-3)


def test_a_2d_colour_image_is_not_taken_for_a_volume(sitk):
    with pytest.raises(ValueError, match="one value a pixel"):
        voxcl.median(sitk.Image([7, 5], sitk.sitkVectorUInt8, 3))


def test_an_itk_image_keeps_its_place_also_after_a_crop(rng):
    itk = pytest.importorskip("itk")
    array = rng.integers(0, 99, (5, 7, 9), np.int16)
    image = itk.image_from_array(array)
    image.SetSpacing((1, 2, 3))
    image.SetDirection(itk.matrix_from_array(np.reshape(TURNED, (3, 3)).astype(float)))
    image.SetRegions(itk.ImageRegion[3]([2, 1, 0], [9, 7, 5]))
    filtered = voxcl.median(image)
    assert type(filtered) is type(image)
    assert_array_equal(itk.array_from_image(filtered), voxcl.median(array))
    corner = filtered.TransformIndexToPhysicalPoint((8, 6, 4))
    assert corner == image.TransformIndexToPhysicalPoint((10, 7, 4))
    field = voxcl.demons(image, filtered, 1)
    assert field.GetNumberOfComponentsPerPixel() == 3
    assert type(voxcl.warp(filtered, field)) is type(image)


def test_pyopencl_arrays_are_used_where_they_are(cl, queue, rng):
    array = rng.random((8, 16, 32), np.float32)
    given = cl.array.to_device(queue, array)
    result = voxcl.median(given + 1)
    assert result.queue == queue
    assert_array_equal((result * 2).get(), voxcl.median(array + 1) * 2)
    assert voxcl.statistics(given[4:, :, :31]).max == array[4:, :, :31].max()
    out = cl.array.zeros(queue, (2, *array.shape), np.float32)
    voxcl.median(given, out=out[1])
    assert_array_equal(out.get(), [0 * array, voxcl.median(array)])


def test_a_device_image_shares_its_memory_with_pyopencl(cl, pair):
    image = voxcl.to_device(pair[0])
    shared = image.pyopencl()
    shared += 1
    assert_array_equal(image.numpy(), pair[0] + 1)
    assert type(voxcl.median(shared, on_device=False)) is np.ndarray
    mask = cl.array.to_device(shared.queue, np.asarray(pair[0] > 50))
    assert voxcl.statistics(image, mask=mask).count == np.count_nonzero(pair[0] > 50)


def test_an_image_takes_a_toolkits_geometry_and_outlives_it(sitk, pair):
    image = voxcl.Image(to_sitk(sitk, pair[0]))
    assert (image.spacing, image.origin, image.direction) == (
        pair[0].spacing,
        (10, -20, 30),
        TURNED,
    )
    assert_array_equal(image, pair[0])


def test_pyopencl_arrays_that_cannot_be_shared_are_refused(cl, queue):
    given = cl.array.zeros(queue, (5, 7, 9), np.float32)
    for array, message in ((given.transpose(), "C order"), (given[1:], "not aligned")):
        with pytest.raises(ValueError, match=message):
            voxcl.median(array)
    with pytest.raises(ValueError, match="another queue"):
        voxcl.median(given, device=voxcl.Device())
