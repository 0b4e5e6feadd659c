import zipfile
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.world.twins import busy_world, fingerprint
from tumble._archive.container import VERSIONS, read_archive, write_archive
from tumble.world.files.validation import RANGES

GOLDEN = Path(__file__).with_name("golden")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "world"
    busy_world().save(path)
    return path


def fill_with_too_much(indices):
    indices.fill(min(10**6, np.iinfo(indices.dtype).max))


def altered(saved, folder, change):
    document = read_archive(saved, "world", lambda document: document)
    change(document)
    write_archive(folder / "altered", "world", document)
    return folder / "altered"


def assert_follows_theory(run):
    time = run.time
    assert run["crate"].position[:, 1] == approx(0.5, abs=0.01)
    assert run["wheel"].position[:, 0] == approx(3 + 2 * time, rel=0.01)
    assert run["drop"].velocity[:, 1] == approx(20 * np.expm1(-0.5 * time), rel=1e-3)
    assert run["bob"].position[:, 1] == approx(3.9 + 0.1 * np.cos(10 * time), abs=0.005)
    heights = np.stack([np.full_like(time, 0.1), 100 - 5 * time**2], axis=1)
    assert run["sand"].position[..., 1] == approx(heights, abs=0.01)
    assert run.energy.error == approx(0, abs=0.01 * run.energy.drag[-1])
    assert [tie.kind for tie in run.ties] == ["spring"]


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("world-*")), ids=lambda path: path.name)
def test_worlds_of_every_version_load_and_follow_theory(path):
    world = tb.World.load(path)
    assert (world.time, world["crate"].data) == (approx(0.5), {"lives": 3})
    assert (world["drop"].drag, world.joint("spring").stiffness) == (tb.LinearDrag(0.5), 100)
    assert_follows_theory(world.run(1))
    assert world.emitters[0].emitted == 15


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("recording-*")), ids=lambda path: path.name)
def test_recordings_of_every_version_load_and_follow_theory(path):
    assert_follows_theory(tb.Recording.load(path))


@pytest.mark.parametrize("kind", VERSIONS)
def test_every_version_has_a_golden_file(kind):
    assert len(list(GOLDEN.glob(f"{kind}-*"))) == len(VERSIONS[kind])


@pytest.mark.parametrize(
    "record", [lambda: busy_world().run(0.1), lambda: tb.throw(speed=8, angle_deg=70).record(1)]
)
def test_a_recording_comes_back_whole(record, tmp_path):
    run = record()
    run.save(tmp_path / "run")
    loaded = tb.Recording.load(tmp_path / "run")
    np.testing.assert_equal((loaded.time, loaded.frames), (run.time, run.frames))
    np.testing.assert_equal(vars(loaded.energy), vars(run.energy))
    np.testing.assert_equal([*map(vars, loaded.ties)], [*map(vars, run.ties)])
    for ours, theirs in zip(loaded.subjects, run.subjects, strict=True):
        np.testing.assert_equal(*([*map(vars, each.outlines)] for each in (ours, theirs)))
        assert vars(ours) | {"outlines": 0} == vars(theirs) | {"outlines": 0}


def test_a_newer_file_is_refused(saved, tmp_path):
    with pytest.raises(tb.InputError, match="Upgrade tumble"):
        tb.World.load(altered(saved, tmp_path, lambda file: setattr(file, "version", 99)))


def test_foreign_files_are_named_as_such(saved, tmp_path):
    (tmp_path / "text").write_text("time,x,y")
    with zipfile.ZipFile(tmp_path / "zip", "w") as archive:
        archive.writestr("other", "")
    for name, message in {"text": "not a tumble", "zip": "not a tumble", "no": "Cannot"}.items():
        with pytest.raises(tb.InputError, match=message):
            tb.World.load(tmp_path / name)
    with pytest.raises(tb.InputError, match=r"Use tb\.World\.load"):
        tb.Recording.load(saved)


def test_a_cut_or_a_flipped_byte_is_refused_or_harmless(saved, tmp_path):
    whole, path = saved.read_bytes(), tmp_path / "damaged"
    expected = fingerprint(tb.World.load(saved))
    for at in range(0, len(whole), len(whole) // 25):
        path.write_bytes(whole[:at])
        with pytest.raises(tb.InputError, match="cut short"):
            tb.World.load(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :])
        try:
            assert fingerprint(tb.World.load(path)) == expected
        except tb.InputError:
            continue


LINKS = ["bodies/first_edge", "bodies/slot", "bodies/curve_points", "shapes/first_vertex", "awake"]
LINKS += ["edges/next", "edges/previous", "nodes/skip", "active", "edited", "bodies/pair_count"]
LINKS += ["grains/serial", "grains/sand", "grains/curve_points"]


@pytest.mark.parametrize("name", [*(name for name in RANGES if name != "moved"), *LINKS])
def test_an_index_outside_its_table_is_refused(name, saved, tmp_path):
    with pytest.raises(tb.InputError, match="damaged"):
        tb.World.load(altered(saved, tmp_path, lambda file: fill_with_too_much(file.arrays[name])))


@pytest.mark.parametrize("data", [object(), (1, 2), {1: 2}, float("nan"), np.zeros(2)])
def test_save_refuses_what_it_would_lose_and_keeps_the_old_file(data, tmp_path):
    world, path = tb.World(), tmp_path / "world"
    path.write_text("old")
    ball = world.add_circle((0, 0), 1, name="ball", data=data)
    with pytest.raises(tb.InputError, match=r"data of 'ball'.*pickle"):
        world.save(path)
    ball.data = None
    world.add_field(lambda position, velocity, mass: -position)
    with pytest.raises(tb.InputError, match=r"force field.*world\.remove"):
        world.save(path)
    assert path.read_text() == "old"
