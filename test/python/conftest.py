import numpy as np
import pytest
import voxcl


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture(scope="session")
def scan():
    """A geometry, its exact projections as a plain array, and the keywords that go with them."""
    geometry = voxcl.Geometry.circular(91, 400, 600)
    stack = voxcl.project(BALLS, geometry, (67, 53), 2.5)
    return geometry, np.asarray(stack), {"pixel_size": 2.5, "size": (37, 31, 35), "spacing": 2}


@pytest.fixture(scope="session")
def pair():
    """A smooth image, and the same with its contents 1.5 mm further along x."""
    grid = voxcl.Grid((45, 39, 33), (1, 1.25, 1.5), (10, -20, 30))
    z, y, x = np.indices(grid.shape) * np.reshape(grid.spacing[::-1], (3, 1, 1, 1))

    def blobs(shift):
        centres = np.random.default_rng(1).uniform(8, 38, (40, 3))
        parts = (
            np.exp(-((x - shift - a) ** 2 + (y - b) ** 2 + (z - c) ** 2) / 20)
            for a, b, c in centres
        )
        return voxcl.Image((100 * sum(parts)).astype(np.float32), grid=grid)

    return blobs(0), blobs(1.5)


BALLS = [
    voxcl.Ellipsoid(0.02, (0, 0, 0), (30, 25, 28)),
    voxcl.Ellipsoid(0.01, (10, -8, 6), (9, 9, 9)),
]
