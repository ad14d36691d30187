import pickle

import numpy as np
import pytest
import voxcl
from conftest import BALLS
from numpy.testing import assert_allclose, assert_array_equal


def assert_same_volume(volume, expected, atol=1e-6):
    assert_allclose(np.asarray(volume), np.asarray(expected), atol=atol)


def as_counts(stack, air=40000, dark=0):
    return np.round(dark + (air - dark) * np.exp(-stack)).astype(np.uint16)


def test_a_phantom_comes_back_in_place(scan):
    geometry, stack, keywords = scan
    volume = voxcl.fdk(stack, geometry, **keywords)
    assert volume.grid == voxcl.Grid.centered((37, 31, 35), 2)
    assert np.mean(np.abs(volume - voxcl.draw(BALLS, volume.grid))) < 8e-4
    assert volume[20, 11, 23] == pytest.approx(0.03, rel=0.02)


def test_the_default_volume_covers_the_field_of_view(scan):
    geometry, stack, _ = scan
    whole = voxcl.fdk(stack, geometry, pixel_size=2.5)
    assert whole.grid == voxcl.Grid.centered((67, 53, 67), 2.5 * 400 / 600)
    coarse = voxcl.fdk(stack, geometry, pixel_size=2.5, size=20)
    assert coarse.spacing[0] * 20 == pytest.approx(whole.spacing[0] * 67)
    assert voxcl.fdk(stack, geometry, pixel_size=2.5, spacing=5).shape == (22, 18, 22)


def test_every_way_in_and_out_gives_one_volume(scan):
    geometry, stack, keywords = scan
    fdk = voxcl.Fdk(geometry, **keywords)
    expected = fdk(stack)
    sinogram = np.ascontiguousarray(stack.transpose(1, 0, 2), np.float64)
    resident = voxcl.to_device(stack)
    stream = fdk.stream()
    stream.add(stack[0])
    assert 0 < stream.preview().max() < expected.max()
    stream.add(voxcl.to_device(stack[1:50]))
    stream.add(sinogram.transpose(1, 0, 2)[50:])
    tight = voxcl.Device(max_memory="2M")
    for volume in (
        fdk(sinogram.transpose(1, 0, 2)),
        fdk(resident).numpy(),
        fdk(resident, on_device=False),
        fdk(stack, on_device=True).numpy(),
        fdk(resident, out=np.empty_like(expected)),
        stream.finish(),
        voxcl.fdk(stack, geometry, device=tight, **keywords),
        voxcl.fdk(voxcl.project(BALLS, geometry, (67, 53), 2.5), geometry, like=expected),
    ):
        assert volume.grid == expected.grid
        assert_same_volume(volume, expected)
    assert tight.peak_memory <= 2 * 2**20


def test_counts_are_converted_or_refused(scan):
    geometry, stack, keywords = scan
    expected, counts = voxcl.fdk(stack, geometry, **keywords), as_counts(stack)
    assert voxcl.estimate_i0(counts) == pytest.approx(40000, rel=1e-3)
    assert_allclose(voxcl.line_integrals(counts, i0=40000), stack, atol=1e-4)
    flat, dark = np.full((3, 53, 67), 40000), np.full((53, 67), 500)
    for given, options in (
        (counts, {}),
        (voxcl.to_device(counts), {"on_device": False}),
        (counts.astype(np.int32), {"i0": 40000}),
        (as_counts(stack, dark=500), {"flat": flat, "dark": dark}),
        (as_counts(stack, dark=500), {"i0": 40000, "dark": 500}),
    ):
        assert_same_volume(voxcl.fdk(given, geometry, **keywords, **options), expected, 2e-5)
    for given in (counts.astype(float), voxcl.to_device(np.exp(-stack))):
        with pytest.raises(voxcl.InvalidArgument, match="look like counts"):
            voxcl.fdk(given, geometry, **keywords)


def test_the_centre_is_found_and_rings_fade(scan):
    geometry, stack, keywords = scan
    displaced = voxcl.Geometry.circular(91, 400, 600, detector_offset=(3.2, 0))
    views = np.asarray(voxcl.project(BALLS, displaced, (67, 53), 2.5))
    found = voxcl.Fdk(geometry, **keywords).calibrated(views).geometry
    assert_allclose(found.detector_offset, displaced.detector_offset, atol=0.2)
    centred = voxcl.fdk(views, geometry, find_center=True, **keywords)
    assert_same_volume(centred, voxcl.fdk(views, found, **keywords))

    faulty = stack + 0.2 * (np.arange(67) == 40)
    clean = voxcl.fdk(stack, geometry, **keywords)
    errors = [
        np.std(voxcl.fdk(faulty, geometry, rings=on, **keywords) - clean) for on in (False, True)
    ]
    assert errors[1] < errors[0] / 3


def test_a_sinogram_gives_one_slice(scan):
    geometry, stack, _ = scan
    volume = voxcl.fdk(stack[:, 26], geometry, pixel_size=2.5, size=35, spacing=2)
    assert volume.shape == (35, 1, 35)
    assert volume[10, 0, 12] == pytest.approx(0.02, rel=0.02)


def test_a_sinogram_may_have_a_geometry_and_a_flat_row(scan):
    geometry, stack, _ = scan
    expected = voxcl.fdk(stack[:, 26], geometry, pixel_size=2.5, size=35, spacing=2)
    counts = voxcl.Image(as_counts(stack[:, 26]), (2.5, 1), (-82.5, 0))
    volume = voxcl.fdk(counts, geometry, flat=np.full(67, 40000), size=35, spacing=2)
    assert_same_volume(volume, expected, 2e-5)


def test_a_displaced_detector_is_never_centred_silently(scan):
    geometry, stack, keywords = scan
    displaced = voxcl.Image(stack[..., 2:], (2.5, 2.5, 1), (-77.5, -65, 0))
    with pytest.raises(ValueError, match="would centre"):
        voxcl.fdk(displaced, geometry, **keywords)
    fdk = voxcl.Fdk(geometry, size=keywords["size"], spacing=2)
    stream = fdk.stream(displaced.grid)
    for view in displaced:
        stream.add(view)
    assert_same_volume(stream.finish(), fdk(displaced))


def test_a_stream_refuses_views_unlike_the_first(scan):
    geometry, stack, keywords = scan
    stream = voxcl.Fdk(geometry, **keywords).stream()
    stream.add(stack[0])
    for view, message in ((stack[1].astype(int), "int64"), (voxcl.Image(stack[1], 3), "lie on")):
        with pytest.raises(ValueError, match=message):
            stream.add(view)
    stream.add(stack[1:])
    assert_same_volume(stream.finish(), voxcl.fdk(stack, geometry, **keywords))


def test_like_must_place_a_volume(scan):
    for like, message in ((np.zeros((3, 3, 3)), "no geometry"), (voxcl.Grid((3, 3)), "3D")):
        with pytest.raises(ValueError, match=message):
            voxcl.Fdk(scan[0], like=like)


def test_line_integrals_stay_on_their_device(scan):
    converted = voxcl.line_integrals(voxcl.to_device(as_counts(scan[1])), i0=40000)
    assert_allclose(converted.numpy(), scan[1], atol=1e-4)
    with pytest.raises(ValueError, match="convert them to float32"):
        voxcl.line_integrals(voxcl.to_device(scan[1].astype(float)))


def test_geometry_files_pickles_and_slices_keep_every_view(tmp_path, rng):
    offsets = rng.normal(size=(5, 2))
    geometry = voxcl.Geometry(rng.uniform(0, 360, 5), 400, 600, in_plane=2, source_offset=offsets)
    geometry.write(tmp_path / "ä scan.xml")
    for same in (
        voxcl.Geometry.read(tmp_path / "ä scan.xml"),
        pickle.loads(pickle.dumps(geometry)),
    ):
        assert_allclose(same.matrices, geometry.matrices, atol=1e-9)
    assert_array_equal(geometry[::2].source_offset, offsets[::2])
    with pytest.raises(OSError, match=r"none\.xml"):
        voxcl.Geometry.read(tmp_path / "none.xml")


def astra_vectors(views, turn, shift):
    """A circle around z as ASTRA's manual gives it, with a displaced and rolled detector."""
    angles = np.linspace(0, 2 * np.pi, views, endpoint=False)
    radial = np.stack([np.sin(angles), -np.cos(angles), 0 * angles], 1)
    u, v = np.stack([np.cos(angles), np.sin(angles), 0 * angles], 1), np.array([0, 0, 1])
    parts = (400 * radial, -200 * radial + 2 * u - 3 * v, 2.5 * (u + 0.05 * v), 2 * (v - 0.05 * u))
    return np.hstack([part @ turn.T + shift * (index < 2) for index, part in enumerate(parts)])


def shadows_of_a_ball(vectors, centre, radius):
    source, detector, u, v = (vectors[:, None, None, at : at + 3] for at in range(0, 12, 3))
    row, column = np.mgrid[-30:31, -33:34][..., None]
    rays = detector + column * u + row * v - source
    miss = np.linalg.norm(np.cross(rays, centre - source), axis=-1) / np.linalg.norm(rays, axis=-1)
    return 0.02 * np.sqrt(np.maximum(radius**2 - miss**2, 0)) * 2


@pytest.mark.parametrize("case", ["plain", "mirrored", "around x", "oblique"])
def test_astras_vectors_give_a_volume_in_astras_coordinates(case, rng):
    turns = {
        "around x": np.roll(np.eye(3), 1, 0),
        "oblique": np.linalg.qr(rng.normal(size=(3, 3)))[0],
    }
    vectors = astra_vectors(
        91, turns.get(case, np.eye(3)), np.array([3, -2, 4]) * (case != "plain")
    )
    vectors[:, 6:9] *= -1 if case == "mirrored" else 1
    centre = np.array([10, -6, 8])
    geometry = voxcl.Geometry.from_astra({"type": "cone_vec", "Vectors": vectors})
    stack = shadows_of_a_ball(vectors, centre, 14)
    volume = voxcl.fdk(stack, geometry, size=(33, 31, 29), spacing=2)
    assert volume.grid == voxcl.Grid.centered((33, 31, 29), 2)
    inside = np.asarray(volume) * (volume > 0.01)
    found = [np.average(index, weights=inside) for index in np.indices(volume.shape)[::-1]]
    assert_allclose(volume.grid.point_at(found), centre, atol=0.1)
    assert volume[18, 12, 21] == pytest.approx(0.02, rel=0.02)
    assert_same_volume(voxcl.fdk(stack, geometry, like=volume, on_device=True), volume)


def test_views_of_another_size_than_astras_geometry_are_refused():
    vectors = astra_vectors(91, np.eye(3), 0)
    stack = shadows_of_a_ball(vectors, np.zeros(3), 14)
    counts = {"DetectorRowCount": 61, "DetectorColCount": 67}
    geometry = voxcl.Geometry.from_astra({"type": "cone_vec", "Vectors": vectors, **counts})
    assert voxcl.fdk(stack, geometry, size=9)[4, 4, 4] == pytest.approx(0.02, rel=0.02)
    for kept in (geometry, geometry[:], pickle.loads(pickle.dumps(geometry))):
        with pytest.raises(
            voxcl.InvalidArgument, match=r"67 columns and 61 rows, but .* 34 and 31"
        ):
            voxcl.fdk(stack[:, ::2, ::2], kept, size=9)


def test_vectors_that_fdk_cannot_take_are_refused():
    vectors = astra_vectors(40, np.eye(3), 0)
    helix, skewed, broken = vectors.copy(), vectors.copy(), vectors.copy()
    helix[:, 2] += np.linspace(0, 100, 40)
    skewed[3, 6:9] += 0.1 * skewed[3, 9:]
    broken[5, 0] = np.nan
    for bad, message in (
        (helix, "circle"),
        (skewed, "view 3"),
        (broken, "view 5"),
        (vectors.T, "12"),
    ):
        with pytest.raises(voxcl.InvalidArgument, match=message):
            voxcl.Geometry.from_astra(bad)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pixel_size": None}, "give pixel_size"),
        ({"window": "hanning"}, "ram-lak"),
        ({"cutoff": "half"}, "cutoff cannot be"),
        ({"cutoff": -1}, "cut-off is -1"),
        ({"szie": 3}, "no option named 'szie'"),
        ({"size": (3, 4)}, "size takes 1 or 3"),
        ({"like": voxcl.Grid((3, 3, 3))}, "not both"),
    ],
)
def test_bad_options_are_named(scan, options, message):
    geometry, stack, keywords = scan
    with pytest.raises((ValueError, TypeError), match=message):
        voxcl.fdk(stack, geometry, **keywords | options)


def test_one_fdk_follows_each_stacks_own_detector(scan):
    geometry, stack, _ = scan
    reconstruct = voxcl.Fdk(geometry, size=16)
    for pitch in (2.5, 2.5, 2, 2.5):
        views = voxcl.Image(stack, grid=voxcl.Grid.centered(stack.shape[::-1], pitch))
        volume, alone = reconstruct(views), voxcl.fdk(views, geometry, size=16)
        assert volume.grid == alone.grid
        np.testing.assert_array_equal(volume, alone)
